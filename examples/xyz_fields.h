/* The lines, fields and numbers of an XYZ file. */
#ifndef EXAMPLES_XYZ_FIELDS_H
#define EXAMPLES_XYZ_FIELDS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  const char* path;
  char* text; /* the whole file; the caller frees it */
  char* rest;
  int64_t line; /* the number of the line last returned */
} Source;

Source open_source(const char* path);

__attribute__((noreturn, format(printf, 2, 3))) void stop_at(const Source* source,
                                                             const char* format, ...);

/* Each returns null at the end. The second drops comments after '#' and skips blank lines. */
char* next_line(Source* source);
char* next_filled_line(Source* source);

/* Cuts `text` in place at blanks, commas and semicolons, and returns the number of fields found, at
 * most `most`. Fields from `first_number` on must be numbers, so stray commas there are faults. */
int split_fields(const Source* source, char* text, int first_number, int most, char** fields);

/* Takes Fortran's 1.0D+00 too. False unless the whole field is a number. */
bool parse_number(const char* field, double* value);

/* A number that can be a length, or else a stop that calls it `what`. */
double parse_length(const Source* source, const char* field, const char* what);

#endif
