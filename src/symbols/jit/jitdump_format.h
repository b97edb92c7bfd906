/* The numbers of the jitdump format, and the records that agents/jvm adds to it. */
#pragma once

enum { JITDUMP_MAGIC = 0x4a695444, JITDUMP_HEADER_SIZE = 40 };

enum jitdump_record {
    JITDUMP_CODE_LOAD,
    JITDUMP_CODE_MOVE,
    JITDUMP_DEBUG_INFO,
    JITDUMP_CLOSE,
    JITDUMP_UNWINDING_INFO,
    /* u64 id, u64 address of its bytecodes or 0, u32 their size, its name, its file, and then for
     * each line: u32 index of its first bytecode, u32 number. */
    JITDUMP_JVM_METHOD = 0x4a564d00,
    /* For each stretch of the code that is loaded next: u32 distance of its end, u32 depth, and for
     * that many methods, the innermost first: u64 id, u32 index of the bytecode. */
    JITDUMP_JVM_PLACES,
};
