#include "judge/student.h"

#include <math.h>
#include <stdbool.h>

/* With t = sqrt(n) tan(a), the density is a power of cos(a), whose integral is a finite series. */
static double tail_at(double angle, int freedom) {
    double cosine = cos(angle), sum = 0;
    bool odd = freedom % 2;
    double term = odd ? cosine : 1;
    for (int power = odd; power <= freedom - 2; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return (1 - (odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum)) / 2;
}

double student_tail(double t, int freedom) {
    return tail_at(atan(t / sqrt(freedom)), freedom);
}

double student_critical(double chance, int freedom) {
    enum { HALVINGS = 44 };
    double low = 0, high = M_PI_2;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(tail_at(middle, freedom) > chance ? &low : &high) = middle;
    }
    return sqrt(freedom) * tan(high);
}
