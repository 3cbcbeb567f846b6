// Home gives the class's verdict, whatever has been done to the headers beside the answer.
#include "tests/workbook/desk.h"

static void open_solved_workbook(void) {
    desk_open_workbook();
    desk_type(0, "cd chapters/01-first && mkdir .headers && cp first.h .headers && "
                 "cp ../../solutions/01-first/first.c .");
}

TestSuite(headers, .init = open_solved_workbook, .fini = desk_close, .timeout = 300);

Test(headers, an_edited_one_is_not_used) {
    desk_type(1, "cd chapters/01-first && echo 'enum { MINE };' >> first.h && "
                 "echo 'int mine = MINE;' >> first.c && workbook check");
    desk_expect("your version of first.h is not used in grading");
    desk_expect("score: 0/10\n");
}

Test(headers, an_added_one_is_not_used_by_any_path) {
    desk_type(1, "cd chapters/01-first && touch mine.h && echo '#include \"mine.h\"' >> first.c && "
                 "workbook check");
    desk_expect("your version of mine.h is not used in grading");
    desk_type(1,
              "cd chapters/01-first && sed -i \"s|mine.h|$PWD/mine.h|\" first.c && workbook check");
    desk_expect("includes a header from outside the chapter");
}

Test(headers, a_damaged_one_breaks_no_part_of_the_chapter) {
    desk_type(0, "workbook check 1 && rm -r build/chapters && echo nonsense > "
                 "chapters/01-first/first.h");
    desk_type(0, "workbook check 1");
    desk_expect_no("Unchanged");
    desk_expect("score: 10/10\n");
    desk_type(1, "workbook verify 1");
    desk_expect("Copy first.h there");
}

Test(headers, a_new_workbook_gets_the_originals) {
    desk_type(0,
              "echo nonsense | tee chapters/01-first/first.h > chapters/01-first/mine.h && "
              "workbook init new && cd new/chapters && [ ! -e 01-first/mine.h ] && "
              "cmp 01-first/first.h 01-first/.headers/first.h && ! grep nonsense 01-first/first.h "
              "&& cmp 02-second/second.h 02-second/.headers/second.h");
}
