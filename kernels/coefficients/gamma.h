// Constants and polynomials. tools/dev/tables.py computes them from families/gamma.py.
// clang-format off
//
// c_0(eta) of DLMF 8.12.8 from -0.471 to 0.435, weighed by 64^-0. Its error is 4.6e-16.
// @provides temme_0
// @depends same_bits

FUNCTION double temme_0(double x) {
    const double x2 = x * x, x4 = x2 * x2, x8 = x4 * x4;
    return -0.3333333333333337 + x * ((((0.08333333333334039 + x * -0.014814814814685587) + x2 *
           (0.001157407406600573 + x * 0.00035273367871972396)) + x4 * ((-0.0001787551181922716 + x *
           3.919278530343696e-05) + x2 * (-2.185791566384676e-06 + x * -1.85551771717068e-06))) + x8 *
           ((8.317643007235538e-07 + x * -1.7029627415206822e-07) + x2 * 1.183192805944852e-09));
}

// c_1(eta) of DLMF 8.12.8 from -0.471 to 0.435, weighed by 64^-1. Its error is 1.5e-16.
// @provides temme_1
// @depends same_bits

FUNCTION double temme_1(double x) {
    const double x2 = x * x, x4 = x2 * x2, x8 = x4 * x4;
    return -0.0018518518518566692 + x * ((((-0.0034722222224254917 + x * 0.0026455026469159567) + x2 *
           (-0.0009902263175072628 + x * 0.00020576125135187125)) + x4 * ((-4.0242926660920237e-07 + x *
           -1.809748736736171e-05) + x2 * (7.655432803866609e-06 + x * -1.6193059663756737e-06))) + x8 *
           (-2.675148098504401e-08 + x * 1.571483334757446e-07));
}

// c_2(eta) of DLMF 8.12.8 from -0.471 to 0.435, weighed by 64^-2. Its error is 5.0e-16.
// @provides temme_2
// @depends same_bits

FUNCTION double temme_2(double x) {
    const double x2 = x * x, x4 = x2 * x2;
    return 0.00413359788449229 + x * (((-0.002681327123758409 + x * 0.0007716047626753166) + x2 *
           (2.006985283544986e-06 + x * -0.00010736122126901077)) + x4 * ((5.296617020899127e-05 + x *
           -1.2812947532938012e-05) + x2 * (-2.489704319063607e-07 + x * 1.553557596049148e-06)));
}

// c_3(eta) of DLMF 8.12.8 from -0.471 to 0.435, weighed by 64^-3. Its error is 7.0e-17.
// @provides temme_3
// @depends same_bits

FUNCTION double temme_3(double x) {
    const double x2 = x * x, x4 = x2 * x2;
    return 0.0006494341388555627 + x * (((0.00022947218779159072 + x * -0.0004691867333834666) + x2 *
           (0.0002677160180990328 + x * -7.568655771103249e-05)) + x4 * ((-1.8562948930745562e-07 + x *
           1.1633429490950368e-05) + x2 * -5.848804848647357e-06));
}

// c_4(eta) of DLMF 8.12.8 from -0.471 to 0.435, weighed by 64^-4. Its error is 1.7e-16.
// @provides temme_4
// @depends same_bits

FUNCTION double temme_4(double x) {
    const double x2 = x * x, x4 = x2 * x2;
    return -0.000861885497584308 + x * (((0.0007840311365673235 + x * -0.0002993211388887563) + x2 *
           (-1.252862226365618e-06 + x * 6.973015434731924e-05)) + x4 * -4.069919579798385e-05);
}

// c_5(eta) of DLMF 8.12.8 from -0.471 to 0.435, weighed by 64^-5. Its error is 7.4e-18.
// @provides temme_5
// @depends same_bits

FUNCTION double temme_5(double x) {
    const double x2 = x * x;
    return -0.0003368061523420563 + x * ((-6.975374886503659e-05 + x * 0.00027779716766977014) + x2 *
           (-0.0001988908936971567 + x * 6.259163442464055e-05));
}

// c_6(eta) of DLMF 8.12.8 from -0.471 to 0.435, weighed by 64^-6. Its error is 1.2e-17.
// @provides temme_6
// @depends same_bits

FUNCTION double temme_6(double x) {
    return 0.0005321049534188722 + x * (-0.0005909346862099566 + x * 0.000248429235762491);
}
// clang-format on
