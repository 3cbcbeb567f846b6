#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "common/openmp/symbols/debug_info.h"

TestSuite(debug_info, .timeout = 60);

static const char dump[] =
    " <1><2a>: Abbrev Number: 3 (DW_TAG_base_type)\n"
    "    <2b>   DW_AT_byte_size   : 8\n"
    " <1><31>: Abbrev Number: 4 (DW_TAG_typedef)\n"
    "    <32>   DW_AT_type        : <0x2a>\n"
    " <1><40>: Abbrev Number: 5 (DW_TAG_array_type)\n"
    "    <41>   DW_AT_type        : <0x31>\n"
    " <2><45>: Abbrev Number: 6 (DW_TAG_subrange_type)\n"
    "    <46>   DW_AT_upper_bound : 2\n"
    " <2><48>: Abbrev Number: 6 (DW_TAG_subrange_type)\n"
    "    <49>   DW_AT_upper_bound : 0x1ffff\n"
    " <2><4f>: Abbrev Number: 0\n"
    " <1><50>: Abbrev Number: 7 (DW_TAG_variable)\n"
    "    <51>   DW_AT_name        : (indirect string, offset: 0x1f): grid\n"
    "    <55>   DW_AT_type        : <0x40>\n"
    " <1><60>: Abbrev Number: 8 (DW_TAG_variable)\n"
    "    <61>   DW_AT_specification: <0x50>\n"
    "    <65>   DW_AT_location    : 2 byte block: 91 40 \t(DW_OP_fbreg: -64)\n";

Test(debug_info, a_definition_gets_its_name_and_size_from_its_declaration) {
    DebugInfo info = debug_info_parse(strdup(dump));
    const DebugEntry *grid = debug_info_at(&info, 0x60);
    cr_assert_not_null(grid);
    cr_expect_str_eq(grid->name, "grid");
    cr_expect_str_eq(grid->location, "DW_OP_fbreg: -64)");
    cr_expect_eq(debug_info_bytes(&info, debug_info_type(&info, grid)), 3 * 0x20000 * 8);
}

Test(debug_info, damage_to_one_part_spoils_nothing_before_it) {
    size_t intact = strstr(dump, " <1><40>") - dump;
    unsigned seed = 1;
    for (int round = 0; round < 5000; round++) {
        char *text = strdup(dump);
        size_t first = intact + strcspn(dump + intact, "\n") + 1;
        for (int i = 0; i < 6; i++)
            text[first + rand_r(&seed) % (sizeof dump - 1 - first)] =
                "<>:() \n04-"[rand_r(&seed) % 11];
        DebugInfo info = debug_info_parse(text);
        cr_assert_geq(info.count, 3);
        cr_assert_eq(info.entries[0].bytes, 8);
        for (size_t i = 0; i < info.count; i++) // Must end, even where types now name themselves.
            debug_info_bytes(&info, debug_info_type(&info, &info.entries[i]));
        free(info.entries);
        free(text);
    }
}
