/* Each function reaches a field in another way. It needs no C library, so it builds for any target.
 */
#define APART __attribute__((noinline))

struct customer {
    char name[16];
    long credit;
};
struct order {
    int id;
    long price, quantity;
    struct customer *customer;
    struct order *next;
    struct {
        short x, y;
    } place;
    long history[16];
    union {
        long whole;
        double real;
    } either;
};
struct message {
    int length;
    int words[];
};
struct order book[100];
struct customer house;

APART void by_parameter(struct order *order)
{
    order->price = 1;
}

APART long by_loads(struct order *order)
{
    return order->next->customer->credit;
}

APART long by_index(struct order *orders, int i)
{
    return orders[i].quantity;
}

APART long by_loop(struct order *orders, long count)
{
    long sum = 0;
    for (long i = 0; i < count; i++)
        sum += orders[i].price;
    return sum;
}

APART long by_list(struct order *order)
{
    long sum = 0;
    for (; order; order = order->next)
        sum += order->place.y;
    return sum;
}

APART long by_inner_array(struct order *order, long i)
{
    return order->history[i];
}

APART int by_flexible_array(struct message *message, long i)
{
    return message->words[i];
}

APART long by_global(long i)
{
    return book[i].quantity + house.credit++;
}

APART struct customer *find(long i)
{
    return book[i].customer;
}

APART long by_result(long i)
{
    return find(i)->credit;
}

void escape(void *);

APART long by_stack(void)
{
    struct customer local;
    escape(&local);
    return local.credit;
}

APART long by_switch(struct order *order, int kind)
{
    switch (kind) {
    case 0:
        return order->id;
    case 1:
        return order->price * 3;
    case 2:
        return order->quantity - 1;
    case 3:
        return order->place.x;
    case 4:
        return order->place.y + 9;
    case 5:
        return order->customer->credit;
    }
    return 0;
}

APART long by_union(struct order *order)
{
    return order->either.whole;
}

APART long by_cast(void *unknown, struct customer *header, long distance)
{
    return ((struct order *)unknown)->price + *(long *)(header + 1) +
           *(long *)((char *)header + distance);
}
