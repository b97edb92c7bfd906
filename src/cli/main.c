#include "cli/command.h"
#include "cli/process.h"

int main(int argc, char **argv)
{
    process_prepare();
    int status = command_line_run((const char *const *)argv + (argc > 0));
    if (status == STATUS_OK && !process_finish_output())
        status = STATUS_FAILED;
    cleanup_run();
    return status;
}
