// One element's arguments, as the expressions that call a statistical function read them.
// @provides statistic_element
// @depends draws

typedef struct statistic_element {
    double in[4];
    int32_t option[2];
    double second; ///< Where a function of two results puts the second.
    draws stream;
} statistic_element;
