#include "base/student.h"

#include <math.h>

/* The probability of |t| < sqrt(FREEDOM) tan(ANGLE), which is a finite series in the cosine. */
static double probability_within(double angle, unsigned freedom)
{
    double cosine = cos(angle), sum = 0;
    double term = freedom % 2 ? cosine : 1;
    for (unsigned power = freedom % 2; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return freedom % 2 ? M_2_PI * (angle + sin(angle) * sum) : sin(angle) * sum;
}

double student_limit(double chance, unsigned freedom)
{
    enum { HALVINGS = 36 };
    double low = 0, high = M_PI_2;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(1 - probability_within(middle, freedom) > chance ? &low : &high) = middle;
    }
    return sqrt(freedom) * tan(low);
}
