/* A library that calls back into its user. */
int fold(const int *items, int count, int (*combine)(int, int))
{
    int result = 0;
    for (int i = 0; i < count; i++)
        result = combine(result, items[i]);
    return result;
}
