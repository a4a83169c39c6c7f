#include "xyz_fields.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

static const char separators[] = " \t,;";

Source open_source(const char* path) {
  FILE* file = fopen(path, "rb");
  if (!file) stop("%s: %s", path, strerror(errno));
  Source source = {.path = path};
  size_t capacity = 0;
  const ssize_t length = getdelim(&source.text, &capacity, '\0', file);
  if (length < 0) stop("%s: %s", path, ferror(file) ? strerror(errno) : "the file is empty");
  if (!feof(file)) stop("%s: the file is binary or UTF-16; save it as UTF-8 text", path);
  (void)fclose(file);
  const char mark[] = "\xEF\xBB\xBF";
  source.rest = source.text + (strncmp(source.text, mark, strlen(mark)) == 0 ? strlen(mark) : 0);
  return source;
}

void stop_at(const Source* source, const char* format, ...) {
  char cause[256];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  stop("%s:%" PRId64 ": %s", source->path, source->line, cause);
}

char* next_line(Source* source) {
  char* line = source->rest;
  if (*line == '\0') return NULL;
  char* end = line + strcspn(line, "\r\n");
  source->rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
  *end = '\0';
  ++source->line;
  return line;
}

char* next_filled_line(Source* source) {
  for (char* line = next_line(source); line; line = next_line(source)) {
    line[strcspn(line, "#")] = '\0';
    if (line[strspn(line, separators)] != '\0') return line;
  }
  return NULL;
}

int split_fields(const Source* source, char* text, int first_number, int most, char** fields) {
  int count = 0;
  int first_commas = 0;
  text += strspn(text, separators);
  while (*text != '\0' && count < most) {
    char* end = text + strcspn(text, separators);
    char* next = end + strspn(end, separators);
    int commas = 0;
    int semicolons = 0;
    for (const char* c = end; c < next; ++c) {
      commas += *c == ',';
      semicolons += *c == ';';
    }
    if (count == first_number) first_commas = commas;
    /* "0,5 1,5" must not be read as four numbers. */
    if (*next != '\0' && count > first_number && commas != first_commas) {
      stop_at(source, "commas part only some of the numbers; write decimals as 1234.5");
    }
    if (*next != '\0' && count + 1 < most && (commas > 1 || semicolons > 1)) {
      stop_at(source, "field %d is empty", count + 2);
    }
    *end = '\0';
    fields[count++] = text;
    text = next;
  }
  return count;
}

bool parse_number(const char* field, double* value) {
  char copy[64];
  if (snprintf(copy, sizeof copy, "%s", field) >= (int)sizeof copy) return false;
  char* exponent = strpbrk(copy, "dD");
  if (exponent) *exponent = 'e';
  char* end = NULL;
  *value = strtod(copy, &end);
  return end != copy && *end == '\0';
}

double parse_length(const Source* source, const char* field, const char* what) {
  double value = 0;
  if (!parse_number(field, &value)) stop_at(source, "%s is \"%.40s\", not a number", what, field);
  if (!isfinite(value) || fabs(value) > 1e15) {
    stop_at(source, "%s is %.40s; it must be finite and within 1e15", what, field);
  }
  return value;
}
