// The constants of the float32 functions.
//
// tools/dev/coefficients.py writes this file. Each polynomial p is found by Remez's exchange in 90 digits,
// for the least relative error of the function that it serves, and is listed from the lowest power up. An
// error that is given is that of the rounded coefficients in exact arithmetic.
#ifndef CPU_ELEMENTWISE_TABLES_FLOAT32_H
#define CPU_ELEMENTWISE_TABLES_FLOAT32_H

// clang-format off
/// exp(r) = 1 + r + r^2 p(r) for |r| <= 0.3466. Error 3.5e-9.
static const float exp_terms[] = {
    0x1.fffffcp-2F, 0x1.555494p-3F, 0x1.55588p-5F, 0x1.12389ep-7F, 0x1.6a8e4ep-10F};

/// 2^r = 1 + r p(r) for |r| <= 1/2. Error 1.1e-7.
static const float exp2_terms[] = {
    0x1.62e42ap-1F, 0x1.ebf9c2p-3F, 0x1.c6b602p-5F, 0x1.3ce938p-7F, 0x1.5c494cp-10F};

/// log((1 + s) / (1 - s)) = 2 s + s^3 p(s^2) for |s| <= 0.1716. Error 8.1e-10.
static const float log_terms[] = {
    0x1.55557ap-1F, 0x1.995ed6p-2F, 0x1.31e096p-2F};

/// sin(r) = r + r^3 p(r^2) for |r| <= 1.575. Error 6.4e-9.
static const float sin_terms[] = {
    -0x1.55554cp-3F, 0x1.110ed8p-7F, -0x1.9f704ap-13F, 0x1.5dbc9ep-19F};

/// erf(a) = 1 - exp(-a - a p(a)) for a from 0 to 4. Error 1.2e-8.
static const float erf_terms[] = {
    0x1.06ebaap-3F, 0x1.45f2ecp-1F, 0x1.a4ff9cp-4F, -0x1.3a3172p-6F, -0x1.c1951p-14F, 0x1.a4ad9cp-10F,
    -0x1.375bc2p-11F, 0x1.b9e2cap-14F, -0x1.036002p-17F};

/// The normal distribution's tail beyond a is 2^(a p(a) - 1), for a from 0 to 5.75. The error is relative
/// to the rest of the distribution. Error 1.8e-8.
static const float tail_terms[] = {
    -0x1.26aed8p+0F, -0x1.d639acp-2F, -0x1.ae3604p-5F, 0x1.d1b80cp-8F, -0x1.7e648p-13F, -0x1.52ca68p-13F,
    0x1.138006p-15F, -0x1.22d3f6p-19F};

/// Their sum is pi.
static const float pi_parts[] = {
    0x1.921fb6p+1F, -0x1.777a5cp-24F, -0x1.ee59dap-49F};

/// Likewise, but all save the last have 11 bits.
static const float pi_short_parts[] = {
    0x1.92p+1F, 0x1.fb4p-11F, 0x1.444p-23F, 0x1.68cp-38F, 0x1.1a6264p-53F};

/// 2^(j / 16).
static const float exp_powers[] = {
    0x1p+0F, 0x1.0b5586p+0F, 0x1.172b84p+0F, 0x1.2387a6p+0F, 0x1.306fep+0F, 0x1.3dea64p+0F, 0x1.4bfdaep+0F,
    0x1.5ab07ep+0F, 0x1.6a09e6p+0F, 0x1.7a1148p+0F, 0x1.8ace54p+0F, 0x1.9c4918p+0F, 0x1.ae89fap+0F,
    0x1.c199bep+0F, 0x1.d5818ep+0F, 0x1.ea4afap+0F};

/// 2^(j / 16) / exp_powers[j] - 1.
static const float exp_power_errors[] = {
    0x0p+0F, 0x1.8d96d4p-25F, -0x1.9c0c22p-27F, 0x1.964904p-25F, 0x1.125002p-25F, 0x1.370be4p-25F,
    -0x1.0a355p-25F, -0x1.00d8acp-27F, 0x1.26055cp-26F, -0x1.05cb44p-25F, 0x1.67a1cap-28F, 0x1.a3b5e4p-28F,
    -0x1.f9c304p-27F, -0x1.6961b4p-28F, -0x1.a5217cp-28F, 0x1.61428ep-28F};

/// exp(r) = 1 + r + r^2 p(r) for |r| <= 0.0218. Error 1.6e-9.
static const float exp_short_terms[] = {
    0x1.000226p-1F, 0x1.555652p-3F};

// clang-format on

#endif
