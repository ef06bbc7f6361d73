// Names: what each one means, and what a misspelt one was meant to be.
#include "compiler/front.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

enum {
  BUCKET_COUNT = 2048,
  MAX_SLIPS = 3
};

static const char builtin_space[] = "lusine.builtin";

static lu_name **bucket_of(lu_compiler *compiler, const char *text, size_t length) {
  if (!compiler->names) {
    compiler->names = LU_NEW(compiler->arena, lu_name *, BUCKET_COUNT);
  }
  uint32_t hash = 2166136261U; // FNV-1a
  for (size_t i = 0; i < length; i++) {
    hash = (hash ^ (unsigned char)text[i]) * 16777619U;
  }
  return &compiler->names[hash % BUCKET_COUNT];
}

static lu_name *find_name(lu_compiler *compiler, const char *text, size_t length) {
  lu_name *name = *bucket_of(compiler, text, length);
  while (name && (strncmp(name->text, text, length) != 0 || name->text[length])) {
    name = name->next;
  }
  return name;
}

lu_name *lu_intern(lu_compiler *compiler, const char *text, size_t length) {
  lu_name *name = find_name(compiler, text, length);
  if (!name) {
    lu_name **bucket = bucket_of(compiler, text, length);
    name = LU_NEW(compiler->arena, lu_name, 1);
    name->text = memcpy(LU_NEW(compiler->arena, char, length + 1), text, length);
    name->next = *bucket;
    *bucket = name;
  }
  return name;
}

lu_name *lu_qualify(lu_compiler *compiler, const char *space, const char *name) {
  const char *text = *space ? lu_format(compiler->arena, "%s.%s", space, name) : name;
  return lu_intern(compiler, text, strlen(text));
}

static lu_name_use use_of(const lu_symbol *symbol) {
  bool is_called = symbol->kind == LU_FUNCTION_SYMBOL || symbol->kind == LU_STRUCT_SYMBOL;
  return is_called ? LU_CALLED : LU_READ;
}

void lu_declare(lu_compiler *compiler, lu_symbol *symbol) {
  *compiler->last_symbol = symbol;
  compiler->last_symbol = &symbol->next;
  lu_name *name = symbol->name;
  if (!name) {
    return;
  }
  lu_symbol **meaning = &(symbol->is_library ? name->in_library : name->in_user)[use_of(symbol)];
  if (*meaning) {
    lu_report(compiler, symbol->place, "'%s' is declared twice", symbol->short_name);
    lu_note(compiler, (*meaning)->place, "it was first declared here");
  } else {
    *meaning = symbol;
  }
}

// A user's declaration hides the library's from the user, but never from the library itself.
static lu_symbol *find_in(lu_compiler *compiler, const lu_symbol *from, const char *space,
                          int space_length, const char *name, lu_name_use use) {
  char text[2 * LU_MAX_NAME_LENGTH + 2];
  size_t length = strlen(name);
  if (length > LU_MAX_NAME_LENGTH) {
    return NULL;
  }
  size_t start = space_length ? (size_t)space_length + 1 : 0;
  memcpy(text, space, (size_t)space_length);
  text[space_length] = '.';
  memcpy(text + start, name, length + 1);
  lu_name *found = find_name(compiler, text, start + length);
  if (!found) {
    return NULL;
  }
  return found->in_user[use] && !from->is_library ? found->in_user[use] : found->in_library[use];
}

static int parent_length(const char *space, int length) {
  do {
    length--;
  } while (length > 0 && space[length] != '.');
  return length;
}

lu_symbol *lu_look_up(lu_compiler *compiler, const lu_symbol *from, const char *name,
                      lu_name_use use) {
  const char *space = from->space;
  for (int length = (int)strlen(space); length >= 0; length = parent_length(space, length)) {
    lu_symbol *symbol = find_in(compiler, from, space, length, name, use);
    if (symbol) {
      return symbol;
    }
  }
  return find_in(compiler, from, builtin_space, sizeof builtin_space - 1, lu_builtin_name(name),
                 use);
}

const char *lu_builtin_name(const char *written) {
  static const char prefix[] = "lusine.";
  return strncmp(written, prefix, sizeof prefix - 1) == 0 ? written + sizeof prefix - 1 : written;
}

bool lu_is_builtin(const lu_symbol *symbol) {
  return symbol->is_library && strncmp(symbol->space, builtin_space, sizeof builtin_space - 1) == 0;
}

static int least(int a, int b) {
  return a < b ? a : b;
}

// Insertions, deletions, replacements and swaps of neighbours each count one. Case is free.
int lu_misspelling_distance(const char *written, const char *known) {
  size_t rows = strlen(written);
  size_t columns = strlen(known);
  if (rows > LU_MAX_NAME_LENGTH || columns > LU_MAX_NAME_LENGTH || rows > columns + MAX_SLIPS ||
      columns > rows + MAX_SLIPS) {
    return INT_MAX;
  }
  int table[3][LU_MAX_NAME_LENGTH + 1];
  for (size_t j = 0; j <= columns; j++) {
    table[0][j] = (int)j;
  }
  for (size_t i = 1; i <= rows; i++) {
    int *row = table[i % 3];
    const int *above = table[(i - 1) % 3];
    row[0] = (int)i;
    for (size_t j = 1; j <= columns; j++) {
      int differs = tolower((unsigned char)written[i - 1]) != tolower((unsigned char)known[j - 1]);
      row[j] = least(above[j - 1] + differs, least(above[j], row[j - 1]) + 1);
      if (i > 1 && j > 1 && written[i - 1] == known[j - 2] && written[i - 2] == known[j - 1]) {
        row[j] = least(row[j], table[(i - 2) % 3][j - 2] + 1);
      }
    }
  }
  int distance = table[rows % 3][columns];
  int allowed = least((int)(rows > columns ? rows : columns) / 3, MAX_SLIPS);
  return distance <= allowed ? distance : INT_MAX;
}

void lu_consider_as(lu_guess *guess, const char *candidate, const char *offered) {
  int distance = lu_misspelling_distance(guess->written, candidate);
  if (distance != INT_MAX && (!guess->best || distance < guess->distance)) {
    guess->best = offered;
    guess->distance = distance;
  }
}

void lu_consider(lu_guess *guess, const char *candidate) {
  lu_consider_as(guess, candidate, candidate);
}

void lu_consider_translation(lu_guess *guess) {
  static const char *const words[][2] = {
      {"vec2", "vector<float, 2>"},
      {"vec3", "vector<float, 3>"},
      {"vec4", "vector<float, 4>"},
      {"float2", "vector<float, 2>"},
      {"float3", "vector<float, 3>"},
      {"float4", "vector<float, 4>"},
      {"vector", "vector<float, 3>"},
      {"quat", "vector<float, 4>"},
      {"mat2", "matrix<float, 2, 2>"},
      {"mat3", "matrix<float, 3, 3>"},
      {"mat4", "matrix<float, 4, 4>"},
      {"mat33", "matrix<float, 3, 3>"},
      {"matrix", "matrix<float, 3, 3>"},
      {"mix", "lerp"},
      {"norm", "length"},
      {"clip", "clamp"},
      {"det", "determinant"},
      {"ln", "log"},
      {"M_PI", "pi"},
      {"inf", "infinity"},
  };
  for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
    if (strcmp(guess->written, words[i][0]) == 0) {
      guess->best = words[i][1];
      guess->distance = 0;
    }
  }
}

static void consider_symbol(lu_compiler *compiler, lu_guess *guess, const lu_symbol *from,
                            const lu_symbol *symbol) {
  // The last part alone finds a name that was looked for in the wrong namespace.
  const char *dot = strrchr(guess->written, '.');
  lu_guess by_last_part = *guess;
  by_last_part.written = dot ? dot + 1 : guess->written;
  bool is_in_reach = lu_look_up(compiler, from, symbol->short_name, use_of(symbol)) == symbol;
  if (!is_in_reach && lu_is_builtin(symbol)) {
    return;
  }
  lu_consider_as(&by_last_part, symbol->short_name,
                 is_in_reach ? symbol->short_name : symbol->name->text);
  guess->best = by_last_part.best;
  guess->distance = by_last_part.distance;
}

void lu_consider_symbols(lu_compiler *compiler, lu_guess *guess, const lu_symbol *from,
                         lu_symbol_kind kind) {
  for (int in_library = 0; in_library <= 1; in_library++) {
    for (const lu_symbol *symbol = compiler->symbols; symbol; symbol = symbol->next) {
      if (symbol->name && symbol->kind == kind && symbol->is_library == in_library) {
        consider_symbol(compiler, guess, from, symbol);
      }
    }
  }
}

const char *lu_suggestion(lu_compiler *compiler, const lu_guess *guess) {
  return guess->best ? lu_format(compiler->arena, "; did you mean '%s'?", guess->best) : "";
}
