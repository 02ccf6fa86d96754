// The constants of the float64 functions.
//
// tools/dev/coefficients.py writes this file. Each polynomial p is found by Remez's exchange in 90 digits,
// for the least relative error of the function that it serves, and is listed from the lowest power up. An
// error that is given is that of the rounded coefficients in exact arithmetic.
#ifndef CPU_ELEMENTWISE_TABLES_FLOAT64_H
#define CPU_ELEMENTWISE_TABLES_FLOAT64_H

// clang-format off
/// exp(r) = 1 + r + r^2 p(r) for |r| <= 0.3466. Error 4.1e-18.
static const double exp_terms[] = {
    0x1.000000000000ap-1, 0x1.5555555555511p-3, 0x1.5555555550891p-5, 0x1.11111111247dep-7,
    0x1.6c16c183fc437p-10, 0x1.a01a013443a16p-13, 0x1.a0199aa92593dp-16, 0x1.71df1967c7a4cp-19,
    0x1.28acdd1897cb4p-22, 0x1.ad881489a7c88p-26};

/// 2^r = 1 + r p(r) for |r| <= 1/2. Error 4.5e-18.
static const double exp2_terms[] = {
    0x1.62e42fefa39efp-1, 0x1.ebfbdff82c59cp-3, 0x1.c6b08d704a0d5p-5, 0x1.3b2ab6fba11fp-7,
    0x1.5d87fe78b39c7p-10, 0x1.4309130c02679p-13, 0x1.ffcbfbf94a627p-17, 0x1.62bfcddb466d4p-20,
    0x1.b5260ca3238ebp-24, 0x1.e611a56786616p-28, 0x1.e81049c0539a4p-32};

/// log((1 + s) / (1 - s)) = 2 s + s^3 p(s^2) for |s| <= 0.1716. Error 1.2e-18.
static const double log_terms[] = {
    0x1.5555555555592p-1, 0x1.999999997ff25p-2, 0x1.24924941e0f23p-2, 0x1.c71c521424139p-3,
    0x1.74663d162bfa7p-3, 0x1.39a1e140fc13p-3, 0x1.2f042984a70f9p-3};

/// sin(r) = r + r^3 p(r^2) for |r| <= 1.575. Error 4.9e-19.
static const double sin_terms[] = {
    -0x1.5555555555555p-3, 0x1.11111111110bep-7, -0x1.a01a01a013f74p-13, 0x1.71de3a522b9fp-19,
    -0x1.ae6454983f49cp-26, 0x1.6123bcb5bf67ep-33, -0x1.ae3f0b2566cefp-41, 0x1.87b57aa176c25p-49};

/// erf(a) = 1 - exp(-a - a p(a)) for a from 0 to 6. Error 1.1e-16.
static const double erf_terms[] = {
    0x1.06eba8214db64p-3, 0x1.45f306dc9ca24p-1, 0x1.a4f4e2a183352p-4, -0x1.396685827551cp-6,
    -0x1.b6b6f84aaf258p-13, 0x1.bca6e252b2be6p-10, -0x1.356953d206c6ep-11, 0x1.b3f0694ccf2e4p-16,
    0x1.0d5c33f643ef7p-14, -0x1.e9dc0104f032cp-16, 0x1.5fff6ba433661p-19, 0x1.f7484b05bedep-19,
    -0x1.5add878f75f8cp-19, 0x1.00692158db85fp-20, -0x1.e6954ddb1ebe5p-23, 0x1.fe3f081b7c542p-26,
    0x1.18b03ed0b684cp-30, -0x1.9d149d359fde7p-30, 0x1.9f1a7ce5efaf5p-32, -0x1.e279295779549p-35,
    0x1.5f3d3877d9bbep-38, -0x1.2b470e458c21fp-42, 0x1.ca7a06547b87fp-48};

/// The normal distribution's tail beyond a is 2^(a p(a) - 1), for a from 0 to 8.5. The error is relative to
/// the rest of the distribution. Error 4.6e-17.
static const double tail_terms[] = {
    -0x1.26aec21bce71fp+0, -0x1.d63ed74998ff1p-2, -0x1.ad6f35dc98df8p-5, 0x1.c4242c48d9fd1p-8,
    0x1.bf8ec58713f59p-15, -0x1.40c08c51f30d6p-12, 0x1.3bae5d601f761p-14, -0x1.3cd161f657a5ep-19,
    -0x1.1119a118786a8p-18, 0x1.5a026b0ab0557p-20, -0x1.03c8f2dfd75f2p-24, -0x1.acb8964b767a3p-24,
    0x1.a6673ecaaea3cp-25, -0x1.e341bef5bdda7p-27, 0x1.8c9ddb52941c7p-29, -0x1.eae13bbd394acp-32,
    0x1.ccdce3a74608dp-35, -0x1.42ae11cc05163p-38, 0x1.4451a2aa703ap-42, -0x1.b4936a1ed9c23p-47,
    0x1.58a39232a0101p-52, -0x1.cd7fcaa1381fap-59};

/// Their sum is pi.
static const double pi_parts[] = {
    0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53, -0x1.f1976b7ed8fbcp-109};

/// Likewise, but all save the last have 30 bits.
static const double pi_short_parts[] = {
    0x1.921fb548p+1, -0x1.de973dc8p-30, -0x1.9d9cceb8p-61, -0x1.1fc8f8cbb5bf7p-92};

// clang-format on

#endif
