/* The kernel, compiled for whatever the compiler targets by default. */
#define MOVE_TOKENS move_tokens_portable
#include "ragged/cpu/move.h"
