#include "cli/invocation.h"
const struct command report_command = {.name = "report"};
const struct command explore_command = {.name = "report"};
