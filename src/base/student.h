/* Student's t distribution. */
#pragma once

/* The t that is exceeded in size, either way, with probability CHANCE. FREEDOM is at least 1. */
double student_limit(double chance, unsigned freedom);
