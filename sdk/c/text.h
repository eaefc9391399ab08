// Text. All that this header returns lasts until your function does, so copy
// what you keep, with strdup.

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct pb_block {
    struct pb_block *next;
    _Alignas(max_align_t) char bytes[];
};

// Weak, so that every file which includes the header shares it.
__attribute__((weak)) struct pb_block *pb_blocks;

// Memory that is freed when the message has been handled. Running out of it is a trap.
static inline void *pb_alloc(size_t size) {
    struct pb_block *block = malloc(sizeof *block + size);
    if (!block) __builtin_trap();
    block->next = pb_blocks;
    pb_blocks = block;
    return block->bytes;
}

static inline void pb_free_all_(void) {
    while (pb_blocks) {
        struct pb_block *next = pb_blocks->next;
        free(pb_blocks);
        pb_blocks = next;
    }
}

// As sprintf, into memory of the right size.
__attribute__((format(printf, 1, 2))) static inline char *pb_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (size < 0) __builtin_trap();

    char *text = pb_alloc((size_t)size + 1);
    va_start(arguments, format);
    vsnprintf(text, (size_t)size + 1, format, arguments);
    va_end(arguments);
    return text;
}

// Writes a character as UTF-8, and returns where it ends. A NUL would hide the
// rest of a string from a guard, so it becomes U+FFFD, as half a surrogate pair does.
static inline char *pb_put_(char *to, unsigned character) {
    if (character == 0 || (character >= 0xD800 && character <= 0xDFFF)) character = 0xFFFD;
    int following = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    static const unsigned char first[] = {0x00, 0xC0, 0xE0, 0xF0};
    *to++ = (char)(first[following] | character >> 6 * following);
    while (following-- > 0) *to++ = (char)(0x80 | (character >> 6 * following & 0x3F));
    return to;
}

// Makes a string of size bytes that have a NUL after them.
static inline const char *pb_whole_(const char *bytes, size_t size) {
    if (strlen(bytes) == size) return bytes;
    char *text = pb_alloc(3 * size + 1);
    char *to = text;
    for (size_t i = 0; i < size; i++) {
        if (bytes[i]) {
            *to++ = bytes[i];
        } else {
            to = pb_put_(to, 0);
        }
    }
    *to = 0;
    return text;
}
