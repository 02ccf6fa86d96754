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

/// 2^r = 1 + r p(r) for r from 0 to 1. Error 8.3e-8.
static const float exp2_fraction_terms[] = {
    0x1.62e4bap-1F, 0x1.ebdb6ap-3F, 0x1.c91c1p-5F, 0x1.277c1ep-7F, 0x1.e96906p-10F};

static const float tanh_width = 0x1.3p-2F;
/// tanh(j w + r), by power of r and by j, for |r| <= w / 2. Error 1.1e-7.
static const float tanh_pieces[] = {
    0x0p+0F, 0x1.275f7cp-2F, 0x1.10af48p-1F, 0x1.6c643ep-1F, 0x1.a8dbccp-1F, 0x1.cdf83ap-1F, 0x1.e3c0bp-1F,
    0x1.f0348cp-1F, 0x1.f73776p-1F, 0x1.fb2174p-1F, 0x1.fd4e2p-1F, 0x1.fe829p-1F, 0x1.ff2d36p-1F,
    0x1.ff8b8ep-1F, 0x1.ffbfaep-1F, 0x1.ffdc7ap-1F, 0x1.ffec62p-1F, 0x1.fff52ap-1F, 0x1.fffa04p-1F,
    0x1.fffcb2p-1F, 0x1.fffe2cp-1F, 0x1.fffefep-1F, 0x1.ffff72p-1F, 0x1.ffffb2p-1F, 0x1.ffffd4p-1F,
    0x1.ffffe8p-1F, 0x1.fffff2p-1F, 0x1.fffff8p-1F, 0x1.fffffcp-1F, 0x1.fffffep-1F, 0x1.fffffep-1F, 0x1p+0F,
    0x1p+0F, 0x1.d56658p-1F, 0x1.6ec58cp-1F, 0x1.f952c8p-2F, 0x1.3ee73p-2F, 0x1.7cb01cp-3F, 0x1.b77d6ap-4F,
    0x1.f1a2bcp-5F, 0x1.16a7fcp-5F, 0x1.3627a6p-6F, 0x1.5807fp-7F, 0x1.7ce18ap-8F, 0x1.a53bcep-9F,
    0x1.d196fep-10F, 0x1.0139b6p-10F, 0x1.1c2b5p-11F, 0x1.39e784p-12F, 0x1.5abb6cp-13F, 0x1.7efb44p-14F,
    0x1.a7037ap-15F, 0x1.d339dp-16F, 0x1.02073ap-16F, 0x1.1cfe94p-17F, 0x1.3ac742p-18F, 0x1.5bacb2p-19F,
    0x1.80022ep-20F, 0x1.a823bp-21F, 0x1.d476d2p-22F, 0x1.02b5e4p-22F, 0x1.1dbf3ep-23F, 0x1.3b9be6p-24F,
    0x0p+0F, 0x1.88a3a6p-21F, -0x1.0ec72ap-2F, -0x1.86ab92p-2F, -0x1.67a424p-2F, -0x1.08a1c4p-2F,
    -0x1.577e12p-3F, -0x1.9f4966p-4F, -0x1.e24c4cp-5F, -0x1.11d006p-5F, -0x1.3336cap-6F, -0x1.567296p-7F,
    -0x1.7b801cp-8F, -0x1.a38d3cp-9F, -0x1.d3f94ap-10F, -0x1.026b66p-10F, -0x1.1fbf9cp-11F,
    -0x1.436e58p-12F, -0x1.5a0e52p-13F, -0x1.7d30cep-14F, -0x1.aa6dap-15F, -0x1.47787cp-16F,
    -0x1.075232p-16F, -0x1.d15d78p-17F, -0x1.993e2ep-17F, 0x1.b4613ep-19F, -0x1.819222p-20F,
    0x1.e7a5f6p-18F, 0x1.cff826p-18F, -0x1.77073ap-21F, -0x1.62e25ep-19F, 0x1.13aa7ap-17F, 0x0p+0F,
    -0x1.5560ep-2F, -0x1.d5b2c2p-3F, -0x1.23d27ap-5F, 0x1.5e0dd8p-4F, 0x1.c5261ep-4F, 0x1.6e11b2p-4F,
    0x1.ebabccp-5F, 0x1.2d867ep-5F, 0x1.60969ap-6F, 0x1.91cc68p-7F, 0x1.c37ab2p-8F, 0x1.f76996p-9F,
    0x1.1778b4p-9F, 0x1.358f2ap-10F, 0x1.56747ap-11F, 0x1.7a9326p-12F, 0x1.a256e4p-13F, 0x1.ce314ap-14F,
    0x1.fe913cp-15F, 0x1.19fccp-15F, 0x1.3779aep-16F, 0x1.580764p-17F, 0x1.7bfaa8p-18F, 0x1.a3b19ep-19F,
    0x1.cf9022p-20F, 0x1.0000bp-20F, 0x1.1ac2dap-21F, 0x1.384f56p-22F, 0x1.58f0fcp-23F, 0x1.7cfd42p-24F,
    0x1.a4d1a8p-25F, 0x0p+0F, 0x1.9c6c4ep-11F, 0x1.374e3cp-3F, 0x1.296ep-3F, 0x1.cfcbb8p-5F,
    -0x1.4b414ap-8F, -0x1.913c4ap-6F, -0x1.6eed42p-6F, -0x1.05d194p-6F, -0x1.53f0cep-7F, -0x1.819cb4p-8F,
    -0x1.91c6c6p-9F, -0x1.1227b8p-9F, -0x1.71a51p-10F, -0x1.bb0188p-14F, -0x1.9c3afep-14F, 0x1.1c95c2p-13F,
    0x1.49bb8p-12F, -0x1.227b3p-14F, -0x1.a0fb3ep-15F, 0x1.c2b852p-20F, -0x1.96395cp-12F, 0x1.342a56p-17F,
    0x1.f9c12cp-13F, 0x1.639b5p-12F, -0x1.16f336p-12F, -0x1.cb9886p-23F, -0x1.7fbd6p-12F, -0x1.5dfc4p-12F,
    0x1.5b21bep-16F, 0x1.dde0c6p-14F, -0x1.8a8d0ep-12F, 0x0p+0F, 0x1.07731ep-3F, 0x1.b7eeb6p-5F,
    -0x1.8a99dcp-5F, -0x1.d52d0ap-5F, -0x1.9f4c0ap-6F, -0x1.d1a58cp-9F, 0x1.070cd4p-8F, 0x1.2f9684p-8F,
    0x1.be831p-9F, 0x1.1cfba2p-9F, 0x1.53dc86p-10F, 0x1.857f9p-11F, 0x1.b66dcap-12F, 0x1.ed7c9ep-13F,
    0x1.1211dap-13F, 0x1.2ffd9ep-14F, 0x1.50aa86p-15F, 0x1.728df6p-16F, 0x1.99c8f2p-17F, 0x1.c44538p-18F,
    0x1.f1f0e6p-19F, 0x1.13fb38p-19F, 0x1.31f32cp-20F, 0x1.51cb6ap-21F, 0x1.73a9ecp-22F, 0x1.9b31fp-23F,
    0x1.c4a688p-24F, 0x1.f454c6p-25F, 0x1.155b86p-25F, 0x1.32703p-26F, 0x1.504cfp-27F, 0x0p+0F};

static const float erf_width = 0x1.08p-3F;
/// erf(j w + r), by power of r and by j, for |r| <= w / 2. Error 5.3e-8.
static const float erf_pieces[] = {
    0x0p+0F, 0x1.284012p-3F, 0x1.236bfp-2F, 0x1.a98722p-2F, 0x1.117894p-1F, 0x1.46a414p-1F, 0x1.73b102p-1F,
    0x1.989e3cp-1F, 0x1.b5e63p-1F, 0x1.cc5c5ap-1F, 0x1.dd0788p-1F, 0x1.e8fef4p-1F, 0x1.f14e82p-1F,
    0x1.f6e3eep-1F, 0x1.fa84fep-1F, 0x1.fccd2ap-1F, 0x1.fe308p-1F, 0x1.ff0198p-1F, 0x1.ff789ep-1F,
    0x1.ffba2cp-1F, 0x1.ffdd18p-1F, 0x1.ffef16p-1F, 0x1.fff81p-1F, 0x1.fffc64p-1F, 0x1.fffe68p-1F,
    0x1.ffff52p-1F, 0x1.ffffb8p-1F, 0x1.ffffe4p-1F, 0x1.fffff4p-1F, 0x1.fffffcp-1F, 0x1.fffffep-1F, 0x1p+0F,
    0x1.20dd76p+0F, 0x1.1c1acep+0F, 0x1.0e4a08p+0F, 0x1.f17ae4p-1F, 0x1.bada5ap-1F, 0x1.7d568cp-1F,
    0x1.3da26ep-1F, 0x1.ffd95ep-2F, 0x1.8eed36p-2F, 0x1.2cc0fp-2F, 0x1.b6a858p-3F, 0x1.3570c4p-3F,
    0x1.a64de6p-4F, 0x1.16bf4ep-4F, 0x1.63f3f6p-5F, 0x1.b7af4cp-6F, 0x1.06ae14p-6F, 0x1.2f9af8p-7F,
    0x1.536fc2p-8F, 0x1.6f177ep-9F, 0x1.8005f2p-10F, 0x1.849a96p-11F, 0x1.7c629ap-12F, 0x1.682b6p-13F,
    0x1.49e176p-14F, 0x1.244354p-15F, 0x1.f4f12ep-17F, 0x1.9f46f6p-18F, 0x1.4d0232p-19F, 0x1.024f1cp-20F,
    0x1.83a1fep-22F, 0x0p+0F, -0x1.e71d7ep-16F, -0x1.24f5b8p-3F, -0x1.16bffp-2F, -0x1.80c2d2p-2F,
    -0x1.c8bf72p-2F, -0x1.eb9478p-2F, -0x1.eb5556p-2F, -0x1.cde2eep-2F, -0x1.9b6794p-2F, -0x1.5ce3c8p-2F,
    -0x1.1abfacp-2F, -0x1.b6b934p-3F, -0x1.469e3ap-3F, -0x1.d32dd4p-4F, -0x1.411b2p-4F, -0x1.a945dp-5F,
    -0x1.0f4758p-5F, -0x1.4d5706p-6F, -0x1.887686p-7F, -0x1.c3c458p-8F, -0x1.f42a5ep-9F, -0x1.011f12p-9F,
    -0x1.0e1ed8p-10F, -0x1.0c0194p-11F, -0x1.8b43dap-13F, -0x1.899168p-14F, -0x1.3700aap-15F,
    -0x1.08bf7ep-14F, 0x1.55895p-15F, -0x1.cf97dp-17F, 0x1.b7a8eep-16F, 0x0p+0F, -0x1.7ed918p-2F,
    -0x1.6e27ep-2F, -0x1.388b74p-2F, -0x1.d0d674p-3F, -0x1.14a236p-3F, -0x1.5808fep-5F, 0x1.4caa06p-5F,
    0x1.accdcap-4F, 0x1.2bb932p-3F, 0x1.533e0ap-3F, 0x1.53b372p-3F, 0x1.37a6a4p-3F, 0x1.0a73cp-3F,
    0x1.acf292p-4F, 0x1.471c1ep-4F, 0x1.daacaep-5F, 0x1.48afc2p-5F, 0x1.b362bcp-6F, 0x1.144b3ap-6F,
    0x1.506a32p-7F, 0x1.89685cp-8F, 0x1.ba3c94p-9F, 0x1.de2db4p-10F, 0x1.f1a65cp-11F, 0x1.f2be74p-12F,
    0x1.e1869ep-13F, 0x1.c00c0ep-14F, 0x1.91e6a2p-15F, 0x1.5ba534p-16F, 0x1.220c4cp-17F, 0x1.d2eee4p-19F,
    0x0p+0F, -0x1.c9a8dp-5F, 0x1.16315cp-4F, 0x1.10cbfp-3F, 0x1.55c71cp-3F, 0x1.9229eap-3F, 0x1.688e34p-3F,
    0x1.239254p-3F, 0x1.bbfcc6p-4F, 0x1.f55c2cp-5F, 0x1.4d4fccp-7F, -0x1.48fd7cp-7F, -0x1.5d8b64p-5F,
    -0x1.8bd704p-5F, -0x1.7a54acp-5F, -0x1.a15e4p-5F, -0x1.102918p-5F, -0x1.359ffep-6F, -0x1.95efcp-7F,
    -0x1.9fff9p-6F, -0x1.1778a2p-9F, 0x1.81cfc4p-9F, -0x1.e13e88p-7F, -0x1.e539dcp-10F, -0x1.8f10b4p-11F,
    -0x1.c632dp-7F, -0x1.38e67ap-8F, -0x1.ae64b8p-9F, 0x1.458b2p-7F, -0x1.88fa64p-7F, 0x1.407f26p-9F,
    -0x1.b3eabcp-8F, 0x0p+0F, 0x1.178bf6p-1F, 0x1.649958p-4F, 0x1.7be118p-4F, 0x1.1c673ap-5F,
    0x1.536c18p-6F, -0x1.fc0dd8p-6F, -0x1.c9ef94p-5F, -0x1.059e7ep-4F, -0x1.1785b4p-4F, -0x1.e48ae8p-5F,
    -0x1.493d4ap-5F, -0x1.b3cfa8p-6F, -0x1.46bb0cp-7F, 0x1.e2992ep-10F, 0x1.284076p-7F, 0x1.a1317ep-7F,
    0x1.af4b46p-7F, 0x1.810b4ep-7F, 0x1.32809p-7F, 0x1.ccb922p-8F, 0x1.417968p-8F, 0x1.a3ee9ap-9F,
    0x1.0639fap-9F, 0x1.36c316p-10F, 0x1.5e3754p-11F, 0x1.7a5f6cp-12F, 0x1.868594p-13F, 0x1.828e5ap-14F,
    0x1.6e3d58p-15F, 0x1.4da8aep-16F, 0x1.239de2p-17F, 0x0p+0F};

static const float tail_width = 0x1.8p-3F;
/// normal_tail(j w + r), by power of r and by j, for |r| <= w / 2. Error 1.8e-5.
static const float tail_pieces[] = {
    0x1p-1F, 0x1.b3d97cp-2F, 0x1.6a5278p-2F, 0x1.25c5e4p-2F, 0x1.d022p-3F, 0x1.64dd8ep-3F, 0x1.0ad7dap-3F,
    0x1.83cab6p-4F, 0x1.11a46ep-4F, 0x1.76d04ep-5F, 0x1.f20396p-6F, 0x1.40cccep-6F, 0x1.90925p-7F,
    0x1.e49cecp-8F, 0x1.1bee6cp-8F, 0x1.42297ap-9F, 0x1.61de1ep-10F, 0x1.7832ep-11F, 0x1.8301b8p-12F,
    0x1.812f04p-13F, 0x1.72d948p-14F, 0x1.595664p-15F, 0x1.36fe98p-16F, 0x1.0ed0c8p-17F, 0x1.c806eep-19F,
    0x1.7331fcp-20F, 0x1.24145cp-21F, 0x1.bc4e62p-23F, 0x1.46a1p-24F, 0x1.d023d6p-26F, 0x1.3eb2a2p-27F,
    0x0p+0F, -0x1.98845p-2F, -0x1.91661p-2F, -0x1.7cc794p-2F, -0x1.5cbdcp-2F, -0x1.345d5ep-2F,
    -0x1.073e62p-2F, -0x1.b1ec72p-3F, -0x1.594774p-3F, -0x1.094094p-3F, -0x1.8977e4p-4F, -0x1.19bfb4p-4F,
    -0x1.858fdp-5F, -0x1.0402ep-5F, -0x1.4f18b2p-6F, -0x1.a0f2p-7F, -0x1.f4dd3ap-8F, -0x1.2271ap-8F,
    -0x1.453636p-9F, -0x1.5f8fd6p-10F, -0x1.6eeafp-11F, -0x1.71b70cp-12F, -0x1.67a9f8p-13F,
    -0x1.51cc7ap-14F, -0x1.324d6ap-15F, -0x1.0c25dp-16F, -0x1.c545a4p-18F, -0x1.71ddcep-19F,
    -0x1.2361aap-20F, -0x1.bb3dbcp-22F, -0x1.4579e4p-23F, -0x1.cd7c96p-25F, 0x0p+0F, -0x1.629edcp-18F,
    0x1.2cff6ap-5F, 0x1.1da16ap-4F, 0x1.88540cp-4F, 0x1.ce8dfep-4F, 0x1.ed9772p-4F, 0x1.e829e8p-4F,
    0x1.c52dep-4F, 0x1.8ddffap-4F, 0x1.4bfd28p-4F, 0x1.082336p-4F, 0x1.91bbcep-5F, 0x1.2482eep-5F,
    0x1.98664ap-6F, 0x1.119f58p-6F, 0x1.602ccap-7F, 0x1.b3acd4p-8F, 0x1.0329aep-8F, 0x1.28a548p-9F,
    0x1.46cefap-10F, 0x1.5aa388p-11F, 0x1.621596p-12F, 0x1.5c677cp-13F, 0x1.4a4a2ep-14F, 0x1.2dbadep-15F,
    0x1.09a814p-16F, 0x1.c2e946p-18F, 0x1.70e94ep-19F, 0x1.22ffa4p-20F, 0x1.baa8d6p-22F, 0x1.44aa4cp-23F,
    0x0p+0F, 0x1.110f74p-4F, 0x1.01ed8ap-4F, 0x1.b3f5fep-5F, 0x1.3da5cap-5F, 0x1.67b70ap-6F, 0x1.557e5ep-8F,
    -0x1.31825ep-7F, -0x1.4ba0c6p-6F, -0x1.b918fcp-6F, -0x1.e3d638p-6F, -0x1.d7f65ap-6F, -0x1.a63b5ep-6F,
    -0x1.600a3ep-6F, -0x1.140cdcp-6F, -0x1.99ae2p-7F, -0x1.20d308p-7F, -0x1.840f62p-8F, -0x1.f1d62cp-9F,
    -0x1.3170fep-9F, -0x1.66f34p-10F, -0x1.9467d8p-11F, -0x1.b52bp-12F, -0x1.c5c2a8p-13F, -0x1.c47c0ap-14F,
    -0x1.b1b40ep-15F, -0x1.8fbcecp-16F, -0x1.62695p-17F, -0x1.2e5cacp-18F, -0x1.f09216p-20F,
    -0x1.88915p-21F, -0x1.2ad8e6p-22F, 0x0p+0F, -0x1.275624p-9F, -0x1.179712p-7F, -0x1.21d46cp-6F,
    -0x1.5cc9eap-6F, -0x1.7a5c1cp-6F, -0x1.5fdff6p-6F, -0x1.19cf7p-6F, -0x1.81de2p-7F, -0x1.89891ap-8F,
    -0x1.0f093p-10F, 0x1.6edbc8p-9F, 0x1.5063c6p-8F, 0x1.92774ep-8F, 0x1.8facc2p-8F, 0x1.61d24ap-8F,
    0x1.1f3bb4p-8F, 0x1.b22fd8p-9F, 0x1.33c59cp-9F, 0x1.9c989ap-10F, 0x1.06612p-10F, 0x1.3d775ap-11F,
    0x1.6e5252p-12F, 0x1.93c698p-13F, 0x1.a9b82ap-14F, 0x1.add2fep-15F, 0x1.9ff1dap-16F, 0x1.821236p-17F,
    0x1.57f75ep-18F, 0x1.26480ep-19F, 0x1.e3c79p-21F, 0x1.7e39b2p-22F, 0x0p+0F};

// clang-format on

#endif
