// The line on a terminal's stderr that shows how far a command has come.
#include "cli.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_COLUMNS = 20, USUAL_COLUMNS = 80, LONGEST_LINE = 512 };

void cli_draw_bar(const char *text, double share) {
    if (!cli_takes_escapes(stderr))
        return;
    fflush(stdout);
    fputs("\r\033[K", stderr);
    if (!text)
        return;
    char line[LONGEST_LINE];
    for (int column = 0; column < BAR_COLUMNS; column++)
        line[column] = column + 1 <= share * BAR_COLUMNS ? '#' : '.';
    snprintf(line + BAR_COLUMNS, sizeof line - BAR_COLUMNS, " %s", text);
    // A line that wraps cannot be rewritten.
    struct winsize size;
    int columns =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : USUAL_COLUMNS;
    fprintf(stderr, "%.*s", columns - 1, line);
}
