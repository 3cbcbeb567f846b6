#!/bin/sh
# Usage: make.sh WORKBOOK ARCHIVE. Grades a small term with the programs of a built workbook, and
# packs all that its users would have stored. 1.0.0.tar.gz is the result for release 1.0.0.
set -eu
workbook=$(realpath "$1")
archive=$(realpath "$2")
grader=$workbook/build/bin/grader
top=$(mktemp -d)
trap 'rm -rf "$top"' EXIT
chmod 755 "$top"
cd "$top"

hello=$workbook/solutions/01-hello-openmp/hello_openmp.c
reduction=$workbook/solutions/04-reduction/reduction.c
coalescing=$workbook/solutions/21-coalescing/coalescing.cu

# Usage: send PATH SOURCE [SED_SCRIPT]
send() {
    mkdir -p "$(dirname "$1")"
    sed "${3:-}" "$2" >"$1"
}

# Exit code 2 means that something needs a person, as this term intends.
grade() {
    "$grader" class "$@" --out results || [ $? = 2 ]
}

cat >roster.csv <<END
login,name,email
student-01,Student 01,student-01@example.edu
student-02,Student 02,student-02@example.edu
student-03,Student 03,student-03@example.edu
student-04,Student 04,student-04@example.edu
student-05,Student 05,student-05@example.edu
END
cat >course.ini <<END
[course]
name = Parallel Programming
roster = roster.csv
timezone = UTC
[criteria]
technique = 1,5 ; a decimal comma
speed = 0
[weights]
reduction = 2
[late]
percent a day = 10%
most = 50
grace = 15 minutes
[assignment lab-1]
chapters = 1, 4
deadline = 2026-03-01 23:59
[assignment lab-2]
chapters = 21
deadline = 15 March 2026
[extensions]
student-03 = 2 days
END

# A student's handout, and what `make submit` packs there.
"$grader" handout --course course.ini --out handout 01 04
send handout/chapters/01-hello-openmp/hello_openmp.c "$hello"
send handout/chapters/04-reduction/reduction.c "$reduction" 's/#pragma omp parallel for reduction(max.*//'
NVCC=none CFLAGS=-O0 make -C handout submit
cp handout/course.ini handout-course.ini

# Lab 1 comes from Blackboard, with speed off: late work, an extension and a damaged archive.
mkdir lab-1
cp handout/submission.zip lab-1/Lab_student-01_attempt_2026-03-01-10-00-00_submission.zip
send lab-1/Lab_student-02_attempt_2026-03-03-09-00-00_hello_openmp.c "$hello"
send lab-1/Lab_student-02_attempt_2026-03-03-09-00-00_reduction.c "$reduction" 's/ reduction(+ : sum)//'
send lab-1/Lab_student-03_attempt_2026-03-03-09-00-00_reduction.c "$reduction" 's/return/retrun/'
echo damaged >lab-1/Lab_student-04_attempt_2026-03-01-11-00-00_work.zip
grade lab-1 --course course.ini

# A resubmission, an emailed file, a dispute and an override.
send lab-1/Lab_student-03_attempt_2026-03-04-09-00-00_reduction.c "$reduction"
grade lab-1
send emailed/student-04/hello_openmp.c "$hello" 's/#pragma omp parallel.*//'
grade emailed
"$grader" regrade student-01 04 --keep --out results
echo 'student-02,04-reduction,4.5,,Right apart from one clause' >>results/overrides.csv

# Lab 2 comes from Moodle and Gradescope, with speed on. Its speed is modelled, so it repeats.
sed 's/^speed = 0/speed = 2/' course.ini >course-speed.ini
send "lab-2/Student 01_11_assignsubmission_file/coalescing.cu" "$coalescing"
send "lab-2/Student 02_12_assignsubmission_file/coalescing.cu" \
    "$workbook/solutions/21-coalescing/plain.cu"
cat >worksheet.csv <<END
Identifier,Full name,Email address,Grade,Maximum grade,Last modified (submission)
Participant 11,Student 01,student-01@example.edu,,50,"Monday, 16 March 2026, 9:00 AM"
Participant 12,Student 02,student-02@example.edu,,50,03/04/2026
END
send team/submission_7/coalescing.cu "$coalescing"
cat >team/submission_metadata.yml <<END
submission_7:
  :submitters:
  - :name: Student 03
    :sid: '3'
    :email: student-03@example.edu
  - :name: Student 04
    :email: student-04@example.edu
  :created_at: 2026-03-14 12:00:00 Z
END
grade lab-2 --course course-speed.ini --worksheet worksheet.csv
grade team

# Remove this machine's name and paths, then write the reports again under each course file.
sed -i "s|\"course\": \"$top/|\"course\": \"|; s|$top|/course|g; s|$workbook|/workbook|g
    s|\"machine\": \".*\"|\"machine\": \"host, Linux, 2 processors\"|" \
    results/store/ledger.json results/store/records/*.json
mkdir expected
for course in course-speed course; do
    sed -i "s|^ \"course\": \".*\"| \"course\": \"$course.ini\"|" results/store/ledger.json
    grade
    mkdir "expected/$course"
    cp -r results/*.csv results/results.json results/feedback results/store/ledger.json \
        "expected/$course"
done

# The chapters' files are part of each record's key, so the archive keeps those of its own day.
mkdir -p workbook/chapters workbook/solutions
for chapter in 01-hello-openmp 04-reduction 21-coalescing; do
    cp -r "$workbook/chapters/$chapter" workbook/chapters
    cp -r "$workbook/solutions/$chapter" workbook/solutions
done
find workbook -type f ! -name '*.[ch]' ! -name '*.cu' ! -name .skeleton -delete
rm -r handout
tar --sort=name --owner=0 --group=0 --numeric-owner --mtime=2026-04-01 -cf - -- * |
    gzip -9n >"$archive"
