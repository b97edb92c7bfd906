/* All filters, in the order of the help. filters.h reads this for the names, as in FILTER_COMM, and
 * filters.c for the rows of `struct filter_class`; so it has no guard. */
// clang-format off
FILTER(COMM, "comms", 'c', "NAMES", "only these commands", "", STAGE_THREAD,
       &name_list_syntax, .keeps_thread = has_command, .subject = &command_subject)
FILTER(PID, "pid", 0, "PIDS", "only these processes", "process ", STAGE_THREAD,
       &number_list_syntax, .keeps_thread = has_pid)
FILTER(TID, "tid", 0, "TIDS", "only these threads", "thread ", STAGE_THREAD,
       &number_list_syntax, .keeps_thread = has_tid)
FILTER(LABEL, "label", 0, "LABELS", "only pprof samples with one of these, as KEY=VALUE or KEY", "",
       STAGE_THREAD, &name_list_syntax, .keeps_thread = has_label, .subject = &label_subject)
FILTER(DSO, "dsos", 'd', "NAMES", "only samples taken in these objects", "", STAGE_LEAF,
       &name_list_syntax, .matches_code = is_in_object, .subject = &object_subject)
FILTER(SYMBOL, "symbols", 'S', "NAMES", "only samples taken in these functions", "", STAGE_LEAF,
       &name_list_syntax, .matches_code = is_in_function, .subject = &function_subject)
FILTER(KERNEL, "kernel-only", 0, NULL, "only samples taken in the kernel", "kernel", STAGE_LEAF,
       .matches_code = is_in_kernel)
FILTER(NAMED, "hide-unresolved", 'U', NULL, "only samples whose function has a name", "named",
       STAGE_LEAF, .matches_code = has_name)
FILTER(CPU, "cpu", 'C', "CPUS", "only these CPUs, such as 0,2-3", "CPU ", STAGE_CPU,
       &number_list_syntax, .keeps_cpu = is_listed_cpu, .subject = &cpu_subject)
FILTER(TIME, "time", 0, "RANGE",
       "only this time: 1.2s,1.8s from the start, 35%-55%, or seconds since boot", "", STAGE_WINDOW,
       &time_syntax, .keeps_sample = is_in_time, .mask_points = mask_by_time,
       .cut_waits = cut_to_time,
       .subject = &time_subject)
FILTER(SOCKET, "socket-filter", 0, "SOCKETS", "only CPUs of these sockets", "socket ", STAGE_SAMPLE,
       &socket_syntax, .keeps_sample = is_on_socket, .suits = input_has_sockets, .needs = NEEDS_WHOLE)
FILTER(PARALLELISM, "parallelism", 0, "COUNTS", "only while this many threads ran, such as 1-2",
       "parallelism ", STAGE_SAMPLE, &parallelism_syntax, .keeps_sample = is_in_steps,
       .cut_waits = cut_to_steps, .suits = input_has_switches, .needs = NEEDS_WHOLE)
FILTER(SWITCH_ON, "switch-on", 0, "EVENT", "only what follows a sample of this event", "after ",
       STAGE_WINDOW, &switch_syntax, .keeps_sample = is_in_steps, .cut_waits = cut_to_steps,
       .suits = input_has_event, .needs = NEEDS_WHOLE)
FILTER(SWITCH_OFF, "switch-off", 0, "EVENT", "nothing from this event until the next --switch-on",
       "until ", STAGE_WINDOW, &switch_syntax, .keeps_sample = is_in_steps,
       .cut_waits = cut_to_steps, .suits = input_has_event, .needs = NEEDS_WHOLE)
FILTER(MARKS, "show-on-off-events", 0, NULL, "keep the samples that switch on and off",
       "with switching samples", STAGE_WINDOW, .keeps_sample = is_any_sample)
FILTER(VALUE, "value", 0, "CONDITION", "only where a variable has this value: format=CSV, rows>100", "",
       STAGE_SAMPLE, &condition_syntax, .keeps_sample = meets_condition, .needs = NEEDS_RECORD)
FILTER(STATE, "state", 0, "STATES", "only time in these states: running, queued, disk, sleeping", "",
       STAGE_THREAD, &state_syntax, .keeps_thread = is_in_state, .needs = NEEDS_WAITS)
FILTER(NOT_IDLE, "hide-idle", 0, NULL, "leave out threads that hardly ran and were not waited for",
       "no idle threads", STAGE_THREAD, .keeps_thread = is_not_idle, .needs = NEEDS_WAITS)
FILTER(WOKEN_BY, "woken-by", 0, "FUNCTION", "only waits whose waker's stack holds this function",
       "woken by ", STAGE_WAKER, &name_syntax, .matches_code = is_in_function,
       .subject = &function_subject, .needs = NEEDS_WAITS)
FILTER(SPAN, "span", 0, "NAME", "only time inside this probed function or system call", "inside ",
       STAGE_WINDOW, &span_syntax, .keeps_sample = is_in_calls, .cut_waits = cut_to_calls,
       .subject = &span_subject, .needs = NEEDS_WAITS)
FILTER(SLOWER, "slower-than", 0, "TIME", "only calls that took longer, such as 100ms", "calls over ",
       STAGE_WINDOW, &length_syntax, .keeps_sample = is_in_calls, .cut_waits = cut_to_calls,
       .needs = NEEDS_WAITS)
FILTER(UP_TO, "no-slower-than", 0, "TIME", "only calls that took at most this long", "calls up to ",
       STAGE_WINDOW, &length_syntax, .keeps_sample = is_in_calls, .cut_waits = cut_to_calls,
       .needs = NEEDS_WAITS)
FILTER(PATH_OF, "path-of", 0, "TID", "follow the critical path from this thread", "path of ",
       STAGE_WINDOW, &origin_syntax, .keeps_sample = is_any_sample, .cut_waits = cut_to_thread,
       .needs = NEEDS_WAITS)
FILTER(FOCUS, "focus", 0, "FUNCTION", "only stacks through this function", "through ", STAGE_FOCUS,
       &name_syntax, .matches_code = is_in_function, .subject = &function_subject)
FILTER(FOCUS_DSO, "focus-dso", 0, "OBJECT", "only stacks through this object", "through ",
       STAGE_FOCUS, &name_syntax, .matches_code = is_in_object, .subject = &object_subject)
FILTER(FOCUS_REGEX, "focus-regex", 0, "REGEX", "only stacks through functions whose names match", "through ~",
       STAGE_FOCUS, &regex_syntax, .matches_code = name_matches, .subject = &regex_subject)
FILTER(FOCUS_SOURCE, "focus-source", 0, "PATH", "only stacks through functions whose source's path holds this",
       "through ", STAGE_FOCUS, &path_syntax, .matches_code = is_in_source, .subject = &source_subject)
FILTER(EXCLUDE, "exclude", 0, "FUNCTION", "drop stacks through this function", "without ",
       STAGE_EXCLUDE, &name_syntax, .matches_code = is_in_function, .subject = &function_subject)
FILTER(EXCLUDE_DSO, "exclude-dso", 0, "OBJECT", "drop stacks through this object", "without ",
       STAGE_EXCLUDE, &name_syntax, .matches_code = is_in_object, .subject = &object_subject)
FILTER(EXCLUDE_REGEX, "exclude-regex", 0, "REGEX", "drop stacks through functions whose names match", "without ~",
       STAGE_EXCLUDE, &regex_syntax, .matches_code = name_matches, .subject = &regex_subject)
FILTER(EXCLUDE_SOURCE, "exclude-source", 0, "PATH", "drop stacks through functions whose source's path holds this",
       "without ", STAGE_EXCLUDE, &path_syntax, .matches_code = is_in_source, .subject = &source_subject)
FILTER(HIDE, "hide", 0, "FUNCTION", "hide this function; its caller takes its cost", "hiding ",
       STAGE_HIDE, &name_syntax, .matches_code = is_in_function, .subject = &function_subject)
FILTER(HIDE_DSO, "hide-dso", 0, "OBJECT", "hide this object's functions", "hiding ", STAGE_HIDE,
       &name_syntax, .matches_code = is_in_object, .subject = &object_subject)
FILTER(HIDE_REGEX, "hide-regex", 0, "REGEX", "hide functions whose names match", "hiding ~",
       STAGE_HIDE, &regex_syntax, .matches_code = name_matches, .subject = &regex_subject)
FILTER(HIDE_SOURCE, "hide-source", 0, "PATH", "hide functions whose source's path holds this",
       "hiding ", STAGE_HIDE, &path_syntax, .matches_code = is_in_source, .subject = &source_subject)
FILTER(OWN_CODE, "own-code", 0, NULL,
       "charge libraries and the kernel to the function and line of yours that called them",
       "own code", STAGE_RESHAPE, .needs = NEEDS_STACKS)
FILTER(PRUNE, "ignore-callees", 0, "REGEX", "end stacks at the outermost function that matches",
       "nothing below ", STAGE_PRUNE, &regex_syntax, .matches_code = name_matches, .subject = &regex_subject)
FILTER(FOLD_RECURSION, "fold-recursion", 0, NULL, "show a function once in each stack",
       "recursion folded", STAGE_RESHAPE)
FILTER(MERGE_TEMPLATES, "merge-templates", 0, NULL,
       "count all instances of a template as one function", "templates merged", STAGE_RESHAPE)
// clang-format on
