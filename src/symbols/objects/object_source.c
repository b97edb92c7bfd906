/* An object's source lines, inlined calls and source files. */
#include "base/url.h"
#include "symbols/dwarf/debug_info.h"
#include "symbols/elf/go_source.h"
#include "symbols/elf/snapshot.h"
#include "symbols/objects/bundle_layout.h"
#include "symbols/objects/debuginfod.h"
#include "symbols/objects/object_data.h"
#include "symbols/objects/search.h"
#include "symbols/objects/supplied.h"

#include <glob.h>
#include <unistd.h>

/* Takes the lock that the caller must release, unless the result is NULL. */
static struct debug_info *lock_debug_info(struct object *object)
{
    object_load(object, STAGE_DWARF);
    if (!object->has_dwarf || snapshot_lost_dwarf(object->dwarf_file) ||
        snapshot_lost_dwarf(object->alternate))
        return NULL;
    pthread_mutex_lock(&object->debug_info_lock);
    if (!object->debug_info) {
        char *path = path_under_symfs(object);
        object->debug_info = debug_info_create(object->dwarf_file, object->alternate, path,
                                               !object->registry->options.no_demangle);
        free(path);
    }
    return object->debug_info;
}

static bool enter_dwarf(void *object)
{
    return lock_debug_info(object);
}

static void leave_dwarf(void *object)
{
    pthread_mutex_unlock(&((struct object *)object)->debug_info_lock);
}

struct debug_data *object_debug_data(struct object *object)
{
    struct debug_info *info = object->supplied ? NULL : lock_debug_info(object);
    if (!info)
        return NULL;
    struct debug_data *data =
        debug_info_data(info, (struct dwarf_guard){enter_dwarf, leave_dwarf, object});
    leave_dwarf(object);
    return data;
}

bool object_has_lines(struct object *object)
{
    if (object->supplied)
        return supplied_has_lines(object);
    object_load(object, object->identity.kind == OBJECT_JIT ? STAGE_SYMBOLS : STAGE_DWARF);
    return object->identity.kind == OBJECT_JIT ? object->jitdump.lines.all.count
                                               : object->has_dwarf || object->go_source;
}

struct source_line object_line_at(struct object *object, uint64_t offset)
{
    if (object->supplied)
        return supplied_line_at(object, offset);
    if (object->identity.kind == OBJECT_JIT) {
        object_load(object, STAGE_SYMBOLS);
        return jitdump_line_at(&object->jitdump, offset);
    }
    struct debug_info *info = lock_debug_info(object);
    if (object->go_source)
        return go_source_line(object->go_source, object_offset_to_address(object, offset));
    if (!info)
        return (struct source_line){0};
    struct source_line line = debug_info_line(info, object_offset_to_address(object, offset));
    pthread_mutex_unlock(&object->debug_info_lock);
    return line;
}

static size_t inlines_at(struct object *object, uint64_t offset, bool with_call_sites,
                         struct inline_frame frames[MAX_INLINE_DEPTH])
{
    if (object->supplied)
        return supplied_inlines_at(object, offset, frames);
    if (object->identity.kind == OBJECT_JIT) {
        object_load(object, STAGE_SYMBOLS);
        return jitdump_inlines_at(&object->jitdump, offset, frames);
    }
    struct debug_info *info = lock_debug_info(object);
    if (object->go_source)
        return go_source_inlines(object->go_source, object_offset_to_address(object, offset),
                                 frames);
    if (!info)
        return 0;
    size_t count =
        debug_info_inlines(info, object_offset_to_address(object, offset), with_call_sites, frames);
    pthread_mutex_unlock(&object->debug_info_lock);
    return count;
}

size_t object_inlines_at(struct object *object, uint64_t offset,
                         struct inline_frame frames[MAX_INLINE_DEPTH])
{
    return inlines_at(object, offset, true, frames);
}

size_t object_inline_names_at(struct object *object, uint64_t offset,
                              struct inline_frame frames[MAX_INLINE_DEPTH])
{
    return inlines_at(object, offset, false, frames);
}

uint32_t object_origin_at(struct object *object, uint64_t offset)
{
    if (object->supplied)
        return supplied_origin_at(object, offset);
    struct debug_info *info = lock_debug_info(object);
    if (!info)
        return NO_ID;
    uint32_t origin = debug_info_origin(info, object_offset_to_address(object, offset));
    pthread_mutex_unlock(&object->debug_info_lock);
    return origin;
}

struct definition object_definition(struct object *object, uint32_t origin)
{
    if (object->supplied)
        return supplied_definition(object, origin);
    if (object->identity.kind == OBJECT_JIT)
        return jvm_definition(&object->jitdump.methods, &object->jitdump.lines, origin);
    if (object->go_source)
        return go_source_definition(object->go_source, origin);
    struct definition definition = debug_info_definition(lock_debug_info(object), origin);
    pthread_mutex_unlock(&object->debug_info_lock);
    return definition;
}

const char *object_scoped_name(struct object *object, uint32_t origin)
{
    if (object->supplied || object->identity.kind == OBJECT_JIT || object->go_source)
        return object_definition(object, origin).name;
    const char *name = debug_info_scoped_name(lock_debug_info(object), origin);
    pthread_mutex_unlock(&object->debug_info_lock);
    return name;
}

char *object_callee_before(struct object *object, uint64_t return_offset)
{
    struct debug_info *info = lock_debug_info(object);
    if (!info)
        return NULL;
    const char *name =
        debug_info_callee(info, object_offset_to_address(object, return_offset - 1) + 1);
    char *copy = name ? xstrdup(name) : NULL;
    pthread_mutex_unlock(&object->debug_info_lock);
    return copy;
}

bool object_has_only_direct_tail_calls(struct object *object, uint64_t offset)
{
    struct debug_info *info = lock_debug_info(object);
    if (!info)
        return false;
    bool only_direct =
        debug_info_has_only_direct_tail_calls(info, object_offset_to_address(object, offset));
    pthread_mutex_unlock(&object->debug_info_lock);
    return only_direct;
}

bool object_describes_calls(struct object *object, uint64_t offset)
{
    struct debug_info *info = lock_debug_info(object);
    if (!info)
        return false;
    bool describes = debug_info_describes_calls(info, object_offset_to_address(object, offset));
    pthread_mutex_unlock(&object->debug_info_lock);
    return describes;
}

bool object_defines_function(struct object *object, const char *name)
{
    struct debug_info *info = lock_debug_info(object);
    if (!info)
        return false;
    bool defines = debug_info_defines(info, name);
    pthread_mutex_unlock(&object->debug_info_lock);
    return defines;
}

static char *file_under(const char *folder, const char *path)
{
    char *joined = folder ? xasprintf("%s/%s", folder, path) : NULL;
    if (joined && access(joined, R_OK)) {
        free(joined);
        return NULL;
    }
    return joined;
}

/* A class knows only its package and its file's name. Builds keep that below one of these. */
static char *find_jvm_source(const char *path)
{
    static const char *const roots[] = {"",       "src/",       "src/*/*/",
                                        "*/src/", "*/src/*/*/", "*/*/src/*/*/"};
    char *found = NULL;
    bool is_plain = *path != '/' && !strpbrk(path, "*?[\\") && !strstr(path, "..");
    for (size_t i = 0; is_plain && !found && i < ARRAY_SIZE(roots); i++) {
        char *pattern = xasprintf("%s%s", roots[i], path);
        glob_t matches;
        if (!glob(pattern, 0, NULL, &matches) && matches.gl_pathc == 1)
            found = xstrdup(matches.gl_pathv[0]);
        globfree(&matches);
        free(pattern);
    }
    return found;
}

char *object_source_path(struct object *object, const char *path)
{
    const struct symbol_options *options = &object->registry->options;
    char *name = bundle_source_name(path);
    char *found = file_under(options->bundle_dir, name) ?: file_under(options->symfs, path);
    free(name);
    if (!found && object->jitdump.methods.all.count)
        found = find_jvm_source(path);
    if (!found && *path == '/' && access(path, R_OK))
        found = debuginfod_fetch(FETCH_SOURCE, &object_status(object)->build_id, path,
                                 options->announce_downloads);
    return found ?: url_path(path);
}
