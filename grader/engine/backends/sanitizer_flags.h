// How the back ends build and run a program with gcc's sanitizers.
#pragma once

#define SANITIZER_FLAGS "-fsanitize=address,undefined -fno-sanitize-recover=all"
#define SANITIZER_ENVIRONMENT "ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1"
