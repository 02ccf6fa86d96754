// What the files of `opreg tune` share.
#ifndef OPREG_CLI_TUNE_H
#define OPREG_CLI_TUNE_H

#include "bench.h"

#include "tools/check/isolate.h"

#include <limits.h>

enum { TUNE_MOST_PARAMETERS = 16, TUNE_MOST_VALUES = 64, TUNE_MOST_PROVIDERS = 32, TUNE_NAME_BYTES = 64 };
enum { TUNE_BLOCK, TUNE_GRID }; ///< The first two parameters of every plan.

/// A launch parameter to search. Without values, it gets some around the kernel's own.
typedef struct tune_parameter {
    char name[TUNE_NAME_BYTES];
    int32_t count;
    int64_t values[TUNE_MOST_VALUES];
} tune_parameter;

typedef struct tune_plan {
    const cli_selection *selection;
    const char *size; ///< The one to measure, or NULL for all.
    int64_t milliseconds, timeout;
    int32_t parameter_count;
    tune_parameter parameters[TUNE_MOST_PARAMETERS];
} tune_plan;

/// A provider's kernel, with values for some launch parameters. Each mask has a bit for each of the plan's
/// parameters, or for each size.
typedef struct tune_candidate {
    const tune_plan *plan;
    const opreg_kernel_info *kernel;
    uint32_t given;
    int64_t values[TUNE_MOST_PARAMETERS];
    _Atomic uint32_t asked;                    ///< The parameters that the kernel was seen to read.
    _Atomic int64_t own[TUNE_MOST_PARAMETERS]; ///< Its own values for those.
    uint32_t compared, declined;               ///< Sizes.
    uint32_t serves;                           ///< The sizes that it gets where nothing is tuned.
    bool contends;                             ///< It may go to the final.
    check_times ratios;                        ///< To the default's times, in its latest heat.
    check_text failure;                        ///< Why it was passed over, or "".
} tune_candidate;

/// Room for the providers, and for one of them with every value of every parameter. Only the pages that are
/// used take memory.
enum { TUNE_MOST_CANDIDATES = TUNE_MOST_PROVIDERS * (1 + TUNE_MOST_PARAMETERS * TUNE_MOST_VALUES) };
enum { TUNE_MOST_ENTRANTS = 2 * TUNE_MOST_PROVIDERS + TUNE_MOST_VALUES + 1 };

/// Candidates that are timed together. One may enter twice.
typedef struct tune_heat {
    int32_t count;
    int32_t kept; ///< So many at the start are timed at every size, however slow they are.
    tune_candidate *entrants[TUNE_MOST_ENTRANTS];
    check_times times[TUNE_MOST_ENTRANTS]; ///< Infinite from where an entrant was too slow to go on.
} tune_heat;

typedef enum tune_result {
    TUNE_DEFAULT,    ///< Nothing beat the default.
    TUNE_FASTER,     ///< The winner did.
    TUNE_REPLACED,   ///< The default failed, and the winner works.
    TUNE_FAILED,     ///< Every candidate failed.
    TUNE_UNMEASURED, ///< No call could be made, or compared.
} tune_result;

/// The search for one key. It lives in memory from check_share, since children do the measuring.
typedef struct tune_contest {
    check_pulse pulse;
    const tune_plan *plan;
    const opreg_kernel_info *key;
    tune_heat heat;
    tune_candidate *running;            ///< NULL while the case is made.
    bool interrupted;                   ///< The child left, since an entrant had failed.
    opreg_device_properties properties; ///< All zeros on the CPU.

    tune_result result;
    check_text reason; ///< Why it is unmeasured.
    bool user_prefers; ///< So only that provider is tried.
    const tune_candidate *usual, *winner;
    bool needs_preference;
    bool removed_rules; ///< Saving it took out earlier ones, and put none in their place.
    check_times usual_times, winner_times;

    int32_t provider_count, count;
    tune_candidate
        candidates[TUNE_MOST_CANDIDATES]; ///< First each provider's, in the order of an untuned call.
} tune_contest;

static inline bool tune_is_sound(const tune_candidate *candidate) {
    return !*candidate->failure.text;
}

// tune_heat.c. Kernels run in child processes only.

/// Compares and times the entrants of `contest->heat`, and notes the failure of any. Returns false, with the
/// contest's reason, where nothing can be measured.
bool tune_run_heat(tune_contest *contest);
/// Gives the candidate the cases of `opreg check`, and notes a failure.
void tune_check(tune_contest *contest, tune_candidate *candidate);

// tune_search.c

/// Starts from a contest of zeros with its plan and key, and sets the result.
void tune_search(tune_contest *contest);

// tune_report.c

void tune_print(const tune_contest *contest);
void tune_write(opr_json *json, const tune_contest *contest);

// tune_file.c. These return EXIT_DONE, or report the failure.

typedef struct tune_file {
    char path[PATH_MAX];   ///< As the user knows it.
    char target[PATH_MAX]; ///< Past any links.
} tune_file;

/// Finds the settings file, and lets the registry start where there is none yet.
int tune_file_find(tune_file *file, bool will_save);
/// Makes sure that it exists and can be written.
int tune_file_prepare(const tune_file *file);
/// Puts the contest's rules, which may be none, in place of the tuned rules for its key.
int tune_file_save(const tune_file *file, tune_contest *contest);

// tune_rules.c: only in a build with cJSON.

/// Writes the settings `text` with that change, and every other byte as it is. False if it is malformed.
bool tune_rewrite(const char *text, const tune_contest *contest, FILE *out);

#endif
