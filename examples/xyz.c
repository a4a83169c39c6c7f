/* An XYZ frame is a count, a comment and a line for each atom. In extended XYZ the comment holds
 * keys, of which Lattice, pbc and Properties matter here. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "atoms.h"
#include "support.h"
#include "xyz_fields.h"

enum { MOST_FIELDS = 256, VALUE_BYTES = 1024 };

/* Copies the value of key=value, without its quotes and brackets. False if the key is absent. */
static bool find_key(const Source* source, const char* comment, const char* key, char* value) {
  for (const char* at = comment; *at != '\0'; ++at) {
    if (at != comment && (isalnum((unsigned char)at[-1]) || at[-1] == '_')) continue;
    if (strncasecmp(at, key, strlen(key)) != 0) continue;
    const char* start = at + strlen(key);
    start += strspn(start, " \t");
    if (*start != '=') continue;
    start += 1 + strspn(start + 1, " \t");
    const size_t opening = strspn(start, "\"'[{");
    start += opening;
    size_t length = strcspn(start, opening > 0 ? "\"'=" : " \t");
    /* After brackets without quotes, that has run on into the next key's name. */
    if (start[length] == '=') {
      while (length > 0 && !isspace((unsigned char)start[length - 1])) --length;
    }
    if (length >= VALUE_BYTES) stop_at(source, "the value of %s is too long", key);
    (void)snprintf(value, length + 1, "%s", start);
    for (char* c = strpbrk(value, "[]{}"); c; c = strpbrk(c, "[]{}")) *c = ' ';
    return true;
  }
  return false;
}

static void read_lattice(const Source* source, char* value, Atoms* atoms) {
  char* fields[MOST_FIELDS];
  const int count = split_fields(source, value, 0, MOST_FIELDS, fields);
  if (count != 9) stop_at(source, "Lattice needs 9 numbers in quotes, and has %d", count);
  bool any = false;
  for (int i = 0; i < 9; ++i) {
    atoms->cell[i / 3][i % 3] = parse_length(source, fields[i], "an entry of Lattice");
    any = any || atoms->cell[i / 3][i % 3] != 0;
  }
  for (int axis = 0; axis < 3; ++axis) atoms->periodic[axis] = any;
}

static void read_pbc(const Source* source, char* value, Atoms* atoms) {
  char* fields[3];
  const int count = split_fields(source, value, 3, 3, fields);
  for (int axis = 0; axis < 3; ++axis) {
    if (count != 3 || !strchr("TtFf10", *fields[axis])) {
      stop_at(source, "pbc needs T or F for each axis, as in pbc=\"T T F\"");
    }
    const bool periodic = strchr("Tt1", *fields[axis]) != NULL;
    if (periodic && !atoms->periodic[axis]) stop_at(source, "pbc has a T, so it needs a Lattice");
    atoms->periodic[axis] = periodic;
  }
}

/* The field that holds x, from a list of name:type:width. */
static int find_position_field(const Source* source, char* properties) {
  char* state = NULL;
  long field = 0;
  for (const char* name = strtok_r(properties, ":", &state); name && field <= MOST_FIELDS - 3;
       name = strtok_r(NULL, ":", &state)) {
    const char* width = strtok_r(NULL, ":", &state) ? strtok_r(NULL, ":", &state) : NULL;
    const long fields = width ? strtol(width, NULL, 10) : 0;
    if (fields < 1 || fields > MOST_FIELDS) break;
    if (fields == 3 && (!strcasecmp(name, "pos") || !strcasecmp(name, "positions"))) {
      return (int)field;
    }
    field += fields;
  }
  stop_at(source, "Properties must list the positions, as in species:S:1:pos:R:3");
}

/* Sets the cell, and returns the field of an atom's line that holds x. */
static int read_comment(Source* source, Atoms* atoms) {
  const char* comment = next_line(source);
  if (!comment) stop_at(source, "the file ends before its comment line and its atoms");
  char value[VALUE_BYTES];
  if (find_key(source, comment, "Lattice", value)) read_lattice(source, value, atoms);
  if (find_key(source, comment, "pbc", value)) read_pbc(source, value, atoms);
  return find_key(source, comment, "Properties", value) ? find_position_field(source, value) : 1;
}

/* A frame's first line is a whole number, which words may follow. Gives -1 for any other line. */
static int64_t parse_count(const Source* source, char* line) {
  char* fields[4];
  const int found = split_fields(source, line, 4, 4, fields);
  double count = 0;
  double coordinate = 0;
  if (found == 0 || (found > 1 && parse_number(fields[found - 1], &coordinate))) return -1;
  const bool whole = parse_number(fields[0], &count) && count == floor(count);
  return whole && count >= 0 && count <= INT32_MAX ? (int64_t)count : -1;
}

static void read_position(const Source* source, char* line, int x_field, double position[3]) {
  static const char* const names[3] = {"x", "y", "z"};
  char* fields[MOST_FIELDS];
  const int count = split_fields(source, line, x_field, x_field + 3, fields);
  if (count < x_field + 3) {
    stop_at(source, "an atom needs %d fields, ending in x y z, and this line has %d", x_field + 3,
            count);
  }
  for (int axis = 0; axis < 3; ++axis) {
    position[axis] = parse_length(source, fields[x_field + axis], names[axis]);
  }
}

Atoms read_xyz(const char* path) {
  Source source = open_source(path);
  char* line = next_filled_line(&source);
  Atoms atoms = {.count = line ? parse_count(&source, line) : -1};
  if (atoms.count < 1) stop_at(&source, "an XYZ file starts with its number of atoms, 1 or more");
  const int x_field = read_comment(&source, &atoms);

  /* Each atom takes some bytes, so a wild count cannot ask for wild amounts of memory. */
  const int64_t bytes = (int64_t)strlen(source.rest);
  atoms.positions = resize(NULL, atoms.count < bytes ? atoms.count : bytes, sizeof(double[3]));
  for (int64_t atom = 0; atom < atoms.count; ++atom) {
    line = next_filled_line(&source);
    if (!line) {
      stop_at(&source,
              "the file ends after %" PRId64 " of %" PRId64
              " atoms: it is cut short, or lacks the comment line after the count",
              atom, atoms.count);
    }
    read_position(&source, line, x_field, atoms.positions[atom]);
  }

  line = next_filled_line(&source);
  if (line && parse_count(&source, line) < 0) {
    stop_at(&source, "the %" PRId64 " atoms of the count are over, but this starts no new frame",
            atoms.count);
  }
  if (line) (void)fprintf(stderr, "%s: reading the first of several frames\n", path);
  free(source.text);
  return atoms;
}
