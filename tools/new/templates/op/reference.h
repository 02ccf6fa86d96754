// The reference kernel of NEW_OP.
#ifndef NEW_NAME_REFERENCE_H
#define NEW_NAME_REFERENCE_H

#include "NEW_NAME.h"

opreg_prototype_NEW_NAME NEW_NAME_reference;

#endif
