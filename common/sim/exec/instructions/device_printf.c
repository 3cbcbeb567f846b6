#include "common/sim/exec/instructions/device_printf.h"

#include <stdlib.h>

#include "common/base/text.h"
#include "common/sim/exec/code/address.h"
#include "common/sim/exec/state/address_translation.h"

// Longer strings are cut, and wider fields narrowed. Hardware's whole buffer holds 1 MiB.
enum { STRING_MAX_BYTES = 1 << 20, FIELD_MAX_WIDTH = 4096 };

// Handling this much text counts as one warp instruction towards the stall limit.
enum { BYTES_PER_INSTRUCTION = 32 };

typedef struct {
    Run *run;
    int lane;
    uint64_t next_argument;
    int argument_count;
    bool has_failed; // An address led nowhere.
    Text text;
} Printer;

static uint64_t call_argument(const Run *run, const Op *op, int index, int lane) {
    const Parameter *parameter = &op->call.items[op->call.result_count + index];
    const Row *rows = run->banks[BANK_FRAME] + parameter->row;
    return parameter->rows > 1 ? row_wide(rows, lane) : rows->lane[lane];
}

static char *read_string(Printer *printer, uint64_t address, size_t most) {
    if (address == 0)
        return text_copy("(null)");
    Text text = {0};
    for (char next; text.length < most; address++) {
        printer->has_failed |= !locate_read(printer->run, address, printer->lane, &next, 1);
        if (printer->has_failed || next == '\0')
            break;
        text_add_bytes(&text, &next, 1);
    }
    return text_take(&text);
}

// A format that asks for more arguments than it was given gets zeros.
static uint64_t take_argument(Printer *printer, int bytes) {
    uint64_t address = round_up(printer->next_argument, bytes), value = 0;
    locate_read(printer->run, address, printer->lane, &value, bytes);
    printer->next_argument = address + bytes;
    printer->argument_count++;
    return value;
}

// A width or a precision: digits, or a star that stands for an argument.
static int take_size(Printer *printer, const char **format) {
    long size = 0;
    if (**format == '*') {
        size = (int32_t)take_argument(printer, 4);
        ++*format;
    }
    for (; **format >= '0' && **format <= '9'; ++*format)
        size = labs(size) > FIELD_MAX_WIDTH ? size : size * 10 + (**format - '0');
    return size > FIELD_MAX_WIDTH    ? FIELD_MAX_WIDTH
           : size < -FIELD_MAX_WIDTH ? -FIELD_MAX_WIDTH
                                     : size;
}

typedef struct {
    char flags[8];
    int width, precision; // A negative precision is none.
    int bits;
    char letter;
} Conversion;

static Conversion take_conversion(Printer *printer, const char **format) {
    Conversion conversion = {.precision = -1, .bits = 32};
    size_t flags = strspn(*format, "-+ #0");
    memcpy(conversion.flags, *format, flags < 7 ? flags : 7);
    *format += flags;
    conversion.width = take_size(printer, format);
    if (**format == '.') {
        ++*format;
        conversion.precision = take_size(printer, format);
    }
    for (; **format != '\0' && strchr("hlzjt", **format) != NULL; ++*format)
        conversion.bits = **format != 'h' ? 64 : conversion.bits == 16 ? 8 : 16;
    conversion.letter = **format;
    *format += **format != '\0';
    return conversion;
}

static void add_string(Printer *printer, const char *format, const Conversion *conversion) {
    size_t most = conversion->precision < 0 ? STRING_MAX_BYTES : conversion->precision;
    char *string = read_string(printer, take_argument(printer, 8), most);
    text_add(&printer->text, format, conversion->width, conversion->precision, string);
    free(string);
}

// The host's printf does the formatting, as it does for a real GPU. False for an unknown letter.
static bool add_conversion(Printer *printer, const Conversion *conversion) {
    char letter = conversion->letter, format[24];
    if (letter == '\0' || strchr("diouxXeEfFgGaAcsp", letter) == NULL)
        return false;
    bool is_integer = strchr("diouxX", letter) != NULL;
    snprintf(format, sizeof format, "%%%s*.*%s%c", conversion->flags, is_integer ? "ll" : "",
             letter);
    Text *text = &printer->text;
    int width = conversion->width, precision = conversion->precision;
    if (is_integer) {
        uint64_t value = take_argument(printer, conversion->bits == 64 ? 8 : 4);
        value = extend(value, conversion->bits, letter == 'd' || letter == 'i');
        text_add(text, format, width, precision, (long long)value);
    } else if (letter == 's') {
        add_string(printer, format, conversion);
    } else if (letter == 'c') {
        text_add(text, format, width, -1, (int)take_argument(printer, 4));
    } else if (letter == 'p') {
        text_add(text, format, width, -1, (void *)(uintptr_t)take_argument(printer, 8));
    } else {
        double value;
        memcpy(&value, &(uint64_t){take_argument(printer, 8)}, sizeof value);
        text_add(text, format, width, precision, value);
    }
    return true;
}

static void add_formatted(Printer *printer, const char *format) {
    while (*format != '\0' && printer->text.length < STRING_MAX_BYTES) {
        const char *start = format++;
        if (*start != '%' || *format == '%') {
            text_add_bytes(&printer->text, start, 1);
            format += *start == '%';
            continue;
        }
        Conversion conversion = take_conversion(printer, &format);
        if (!add_conversion(printer, &conversion))
            text_add_bytes(&printer->text, start, format - start);
    }
}

static void finish(Printer *printer, FILE *stream) {
    const KernelLaunch *launch = printer->run->launch;
    if (launch->print != NULL && !printer->has_failed)
        launch->print(launch->print_context, stream, text_chars(&printer->text),
                      printer->text.length);
    text_free(&printer->text);
}

// int vprintf(const char *format, void *arguments), which returns the number of arguments.
static const Op *step_printf(Run *run, const Op *op, LaneMask mask) {
    FOR_EACH_LANE(lane, mask) {
        Printer printer = {run, lane, .next_argument = call_argument(run, op, 1, lane)};
        uint64_t address = call_argument(run, op, 0, lane);
        char *format = read_string(&printer, address, STRING_MAX_BYTES);
        add_formatted(&printer, address != 0 ? format : "");
        size_t bytes = strlen(format) + printer.text.length;
        free(format);
        finish(&printer, stdout);
        if (printer.has_failed)
            return run_stop(run, (Fault){FAULT_ILLEGAL_ADDRESS, run_thread(run, 1u << lane),
                                         .detail = "a string given to printf"});
        if (!run_charge(run, 1u << lane, bytes / BYTES_PER_INSTRUCTION))
            return NULL;
        if (op->call.result_count > 0)
            run->banks[BANK_FRAME][op->call.items[0].row].lane[lane] =
                address != 0 ? printer.argument_count : -1;
    }
    return op + 1;
}

// __assertfail(message, file, line, function, size of a character)
static const Op *step_assert(Run *run, const Op *op, LaneMask mask) {
    if (mask == 0)
        return op + 1;
    FOR_EACH_LANE(lane, mask) {
        Printer printer = {.run = run, .lane = lane};
        char *message = read_string(&printer, call_argument(run, op, 0, lane), STRING_MAX_BYTES);
        char *file = read_string(&printer, call_argument(run, op, 1, lane), STRING_MAX_BYTES);
        char *function = read_string(&printer, call_argument(run, op, 3, lane), STRING_MAX_BYTES);
        Dim3 block = run->block->info.index;
        Dim3 thread = dim3_at(run->launch->block, run_thread(run, 1u << lane));
        text_add(&printer.text,
                 "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n", file,
                 (unsigned)call_argument(run, op, 2, lane), function, block.x, block.y, block.z,
                 thread.x, thread.y, thread.z, message);
        finish(&printer, stderr);
        free(message);
        free(file);
        free(function);
    }
    return run_stop(run, (Fault){.kind = FAULT_ASSERT, .thread = run_thread(run, mask)});
}

Step *print_step_for(const char *name, const Signature *call) {
    int arguments = call->count - call->result_count;
    if (strcmp(name, "vprintf") == 0 && arguments == 2)
        return step_printf;
    return strcmp(name, "__assertfail") == 0 && arguments == 5 ? step_assert : NULL;
}
