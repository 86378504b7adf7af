/* Student's t distribution, for whole degrees of freedom from 1. */
#ifndef KERNLAP_JUDGE_STUDENT_H
#define KERNLAP_JUDGE_STUDENT_H

/* The chance of a value above `t`. */
double student_tail(double t, int freedom);

/* The t whose tail is `chance`, which is below a half. */
double student_critical(double chance, int freedom);

#endif
