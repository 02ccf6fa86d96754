# Writes the bytes of the file FROM into the file TO, as the items of a C array.
file(READ ${FROM} digits HEX)
string(REGEX REPLACE "(..)" "0x\\1,\n" items "${digits}")
file(WRITE ${TO} "${items}")
