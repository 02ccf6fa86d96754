// x1 / x2.
// @kernel divide launch_binary floating complex
// @provides divide
// @depends binary quotient

FUNCTION number binary(number x1, number x2) {
    return quotient(x1, x2);
}
