/* For LD_PRELOAD: overflows the stack of whichever thread calls the function that VICTIM names. */
int VICTIM(void);

static int descend(volatile char *above)
{
    volatile char frame[256] = {*above};
    return *above == 1 ? 0 : descend(frame) + frame[1];
}

int VICTIM(void)
{
    return descend("");
}
