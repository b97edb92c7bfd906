/* Spends time below every kind of frame that an unwinder must get through. Each `through_`
 * function is called by main. x86-64 only. */
#include <alloca.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define KEEP __attribute__((noinline, used))
#define NO_TAIL_CALL __asm__ volatile("nop")

KEEP void spin(void)
{
    for (volatile long i = 0; i < 20000; i++)
        ;
}

KEEP static void recurse(int depth)
{
    if (depth)
        recurse(depth - 1);
    else
        spin();
    NO_TAIL_CALL;
}

KEEP static void through_recursion(void)
{
    recurse(20);
    NO_TAIL_CALL;
}

KEEP static void through_realigned_stack(void)
{
    _Alignas(64) char fixed[64];
    char *varying = alloca((size_t)rand() % 200 + 1);
    __asm__ volatile("" ::"r"(fixed), "r"(varying) : "memory");
    spin();
    NO_TAIL_CALL;
}

KEEP static void handler(int signal)
{
    (void)signal;
    spin();
    NO_TAIL_CALL;
}

KEEP static void through_signal(void)
{
    raise(SIGUSR1);
    NO_TAIL_CALL;
}

/* Its frame is found by the sum of two registers, which no simple rule can say. */
void odd_frame(void);
__asm__(".text\n.type odd_frame,@function\nodd_frame: .cfi_startproc\n"
        "push %rbx\n.cfi_adjust_cfa_offset 8\n.cfi_offset %rbx,-16\n"
        "mov $48,%ebx\nsub $32,%rsp\n"
        ".cfi_escape 0x0f,5,0x77,0,0x73,0,0x22\n" /* CFA = rsp + rbx */
        "call clobber_rbx\nadd $32,%rsp\n.cfi_def_cfa %rsp,16\n"
        "pop %rbx\n.cfi_def_cfa_offset 8\nret\n.cfi_endproc\n.size odd_frame,.-odd_frame\n");

KEEP void clobber_rbx(void)
{
    __asm__ volatile("xor %%ebx,%%ebx" ::: "rbx");
    spin();
    NO_TAIL_CALL;
}

KEEP static void through_expression(void)
{
    odd_frame();
    NO_TAIL_CALL;
}

KEEP static void through_vdso(void)
{
    struct timespec now;
    for (int i = 0; i < 1000; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
}

KEEP static void through_plt(void)
{
    for (int i = 0; i < 10000; i++) {
        const char *text = "";
        __asm__ volatile("" : "+r"(text));
        __asm__ volatile("" ::"r"(strlen(text)));
    }
}

KEEP static void through_generated_code(void)
{
    /* push %rbp; mov %rsp,%rbp; call *%rdi; pop %rbp; ret */
    static const unsigned char code[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
    static void *page;
    if (!page) {
        page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                    0);
        memcpy(page, code, sizeof code);
    }
    ((void (*)(void (*)(void)))page)(spin);
    NO_TAIL_CALL;
}

int main(void)
{
    signal(SIGUSR1, handler);
    while (clock() < CLOCKS_PER_SEC / 5) {
        through_recursion();
        through_realigned_stack();
        through_signal();
        through_expression();
        through_vdso();
        through_plt();
        through_generated_code();
    }
    return 0;
}
