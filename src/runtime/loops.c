// Nothing that the user wrote reaches this C: it has only our own names, and numbers.
#include "runtime/loops.h"

#include "runtime/band.h"
#include "runtime/hoist.h"

// Interleaving copies a stage's statements, so it is kept to stages that stay below this.
enum {
  MAX_INTERLEAVED_STATEMENTS = 3000
};

// A stage with no more operations than this for each input waits on its loads.
enum {
  WORK_PER_LOAD = 2
};

// So many vectors of sites take all their repeats together, in the first-level cache.
enum {
  CHUNK_VECTORS = 32
};

// Hoisting costs a single turn about a tenth. From so many sites, that is worth another function.
enum {
  MIN_ONCE_SITES = 1024
};

typedef struct writer {
  lu_loop_def def;
  lu_text *text;
  lu_target target;
  int indent;
  const char *arguments; // The name of this turn's list.
  const int *uses;       // Of each input of a stage that waits on its loads, or else NULL.
  const lu_tap *taps;    // What the inputs are, in a loop over rows.
} writer;

static lu_text *line(const writer *w) {
  lu_append(w->text, "%*s", w->indent, "");
  return w->text;
}

static void close_block(writer *w) {
  w->indent -= 2;
  lu_append(line(w), "}\n");
}

static void open_block(writer *w, const char *head) {
  lu_append(line(w), "%s%s{\n", head, head[0] ? " " : "");
  w->indent += 2;
}

static const char *memory_type(const writer *w, lu_scalar type) {
  return lu_scalar_c_type(w->target.precision, type == LU_FLOAT ? LU_FLOAT : LU_INT);
}

static const char *helper_ending(lu_scalar type) {
  if (type == LU_FLOAT) {
    return "";
  }
  return type == LU_INT ? "_int" : "_bool";
}

static const char *address(const writer *w, const char *array, lu_tap tap) {
  lu_arena *arena = w->text->arena;
  const char *rows = tap.rows ? lu_format(arena, " + %td * stride", tap.rows) : "";
  return lu_format(arena, "%s%d%s + i + %td", array, tap.input, rows, tap.columns);
}

static const char *input_text(void *context, const lu_node *node, int way) {
  const writer *w = context;
  lu_arena *arena = w->text->arena;
  lu_tap tap = w->taps ? w->taps[node->index] : (lu_tap){node->index, 0, 0};
  if (tap.input >= w->def.stage->input_count) {
    return lu_format(arena, "kept[%d].value%d", way, tap.input - w->def.stage->input_count);
  }
  const char *ending = helper_ending(node->type);
  if (node->lattice == LU_UNIFORM) {
    return lu_format(arena, "v_splat%s(in%d)", ending, tap.input);
  }
  if (node->type == LU_FLOAT && w->uses && w->uses[node->index] > 1) {
    ending = "_once";
  }
  tap.columns += (ptrdiff_t)way * w->target.lanes;
  return lu_format(arena, "v_load%s(%s)", ending, address(w, "in", tap));
}

static void read_input(const writer *w, int input) {
  lu_plane plane = w->def.plan->planes[w->def.stage->inputs[input].plane];
  const char *type = memory_type(w, plane.type);
  // Not every form needs every input.
  lu_append(line(w), "__attribute__((unused)) ");
  if (plane.lattice == LU_UNIFORM) {
    lu_append(w->text, "const %s in%d = %s[%d].as_%s;\n", type, input, w->arguments, input, type);
  } else {
    lu_append(w->text, "const %s *in%d = %s[%d].address;\n", type, input, w->arguments, input);
  }
}

static writer open_function(lu_loop_def def) {
  writer w = {.def = def, .text = def.text, .target = def.target, .arguments = "arguments"};
  const lu_stage *stage = def.stage;
  lu_append(w.text, "static __attribute__((noinline))\n");
  open_block(&w,
             lu_format(w.text->arena,
                       "void %s(const argument *arguments, size_t begin, size_t end)", def.name));
  for (int i = 0; i < stage->input_count; i++) {
    read_input(&w, i);
  }
  for (int i = 0; i < stage->output_count; i++) {
    lu_append(line(&w), "%s *out%d = arguments[%d].address;\n",
              memory_type(&w, def.plan->planes[stage->outputs[i]].type), i, stage->input_count + i);
  }
  return w;
}

// Signed, since adding a wrapped unsigned distance to a pointer is undefined.
static void read_setting(const writer *w, const char *name, int setting) {
  lu_append(line(w), "const ptrdiff_t %s = arguments[%d].count;\n", name,
            w->def.stage->input_count + w->def.stage->output_count + setting);
}

static const int *count_uses(const lu_graph *graph, int input_count) {
  int *uses = LU_NEW(graph->arena, int, (size_t)input_count);
  for (lu_ref ref = 1; ref < graph->count; ref++) {
    for (int i = 0; i < 3; i++) {
      const lu_node *operand = &graph->nodes[graph->nodes[ref].operands[i]];
      if (operand->op == LU_OP_INPUT && operand->index < input_count) {
        uses[operand->index]++;
      }
    }
  }
  return uses;
}

// Whether the last step over a small lattice would waste more than so many ways gain over half.
static bool has_idle_ways(const writer *w, int ways) {
  size_t step = (size_t)ways * (size_t)w->target.lanes;
  size_t needed = lu_round_up(w->def.layout->sites, step / 2);
  size_t waste = needed % step;
  return waste == needed || (ways > 2 && 16 * waste > needed);
}

static void tune(writer *w, const lu_graph *graph, const lu_ref *roots) {
  const lu_stage *stage = w->def.stage;
  lu_cost cost = lu_estimate_cost(graph, roots, stage->output_count);
  int ways = lu_best_ways(w->target, cost);
  while (ways > 1 && (ways * graph->count > MAX_INTERLEAVED_STATEMENTS || has_idle_ways(w, ways))) {
    ways /= 2;
  }
  // The fallback must be handed whole steps of its own loop, or it would run past the end.
  w->target.ways = w->def.fallback && w->def.target.ways > ways ? w->def.target.ways : ways;
  bool waits_on_loads = cost.work <= WORK_PER_LOAD * stage->input_count;
  w->uses = waits_on_loads ? count_uses(graph, stage->input_count) : NULL;
}

// Opens a block with the uniform statements in it.
static lu_code open_code(writer *w, const lu_graph *graph, const lu_ref *roots, int root_count) {
  open_block(w, "");
  lu_code code = lu_emit(graph, roots, root_count, w->target, w->indent + 2, input_text, w);
  lu_append(w->text, "%s", code.uniform);
  return code;
}

// `more` is what else to do after each step.
static void open_sites(writer *w, lu_code code, const char *end, const char *more) {
  open_block(w, lu_format(w->text->arena, "for (size_t i = begin; i < %s; i += %d%s)", end,
                          w->target.ways * w->target.lanes, more));
  lu_append(w->text, "%s", code.body);
}

static void write_fallback(const writer *w, lu_code code, const char *end) {
  if (!w->def.fallback) {
    return;
  }
  lu_append(line(w), "if (__builtin_expect(!v_all(");
  for (int way = 0; way < w->target.ways; way++) {
    lu_append(w->text, "%s%s", way ? " & " : "",
              code.results[w->def.stage->output_count * w->target.ways + way]);
  }
  lu_append(w->text, "), 0)) {\n");
  lu_append(line(w), "  %s(%s, i, %s);\n", w->def.fallback, w->arguments, end);
  lu_append(line(w), "  break;\n");
  lu_append(line(w), "}\n");
}

// Every result is taken before any is stored, since an output may be an input.
static void write_outputs(const writer *w, lu_code code, int rows) {
  const lu_stage *stage = w->def.stage;
  int ways = w->target.ways;
  int count = rows * stage->output_count * ways;
  for (int i = 0; i < count; i++) {
    lu_scalar type = w->def.plan->planes[stage->outputs[i / ways % stage->output_count]].type;
    lu_append(line(w), "%s result%d = %s;\n", lu_c_type(w->target, type), i, code.results[i]);
  }
  for (int i = 0; i < count; i++) {
    lu_tap place = {i / ways % stage->output_count, i / ways / stage->output_count,
                    (ptrdiff_t)(i % ways) * w->target.lanes};
    const char *ending = helper_ending(w->def.plan->planes[stage->outputs[place.input]].type);
    if (stage->lattice == LU_UNIFORM) {
      lu_append(line(w), "*out%d = v_first%s(result%d);\n", i, ending, i);
    } else {
      lu_append(line(w), "v_store%s(%s, result%d);\n", ending, address(w, "out", place), i);
    }
  }
}

static void close_blocks(writer *w, int indent) {
  while (w->indent > indent) {
    close_block(w);
  }
}

static int root_count(lu_loop_def def) {
  return def.stage->output_count + (def.fallback != NULL);
}

int lu_write_flat_loop(lu_loop_def def) {
  writer w = open_function(def);
  tune(&w, def.graph, def.roots);
  lu_code code = open_code(&w, def.graph, def.roots, root_count(def));
  open_sites(&w, code, "end", "");
  write_fallback(&w, code, "end");
  write_outputs(&w, code, 1);
  close_blocks(&w, 0);
  return w.target.ways;
}

static void declare_kept(writer *w, lu_hoisted hoisted) {
  open_block(w, "struct kept");
  for (int i = 0; i < hoisted.count; i++) {
    lu_scalar type = w->def.graph->nodes[hoisted.values[i]].type;
    lu_append(line(w), "%s value%d;\n", lu_c_type(w->target, type), i);
  }
  w->indent -= 2;
  lu_append(line(w), "} chunk[%d], *kept = chunk;\n", CHUNK_VECTORS);
}

static void write_kept(writer *w, lu_hoisted hoisted, const char *advance) {
  int indent = w->indent;
  int ways = w->target.ways;
  lu_code code = open_code(w, w->def.graph, hoisted.values, hoisted.count);
  open_sites(w, code, "stop", advance);
  for (int i = 0; i < hoisted.count * ways; i++) {
    lu_append(line(w), "kept[%d].value%d = %s;\n", i % ways, i / ways, code.results[i]);
  }
  close_blocks(w, indent);
}

// The uniform statements go before the turns, unless they have counters to follow.
static lu_code open_turns(writer *w, const lu_graph *graph, const lu_ref *roots) {
  const char *turns = "for (ptrdiff_t turn = 0; turn < turns; turn++)";
  if (!w->def.stage->reads_counters) {
    lu_code code = open_code(w, graph, roots, root_count(w->def));
    open_block(w, turns);
    return code;
  }
  open_block(w, turns);
  w->arguments = "current";
  lu_append(line(w), "const argument *current = arguments + %zu * turn;\n",
            lu_argument_count(w->def.stage));
  for (int i = 0; i < w->def.stage->input_count; i++) {
    if (w->def.stage->changes[i]) {
      read_input(w, i);
    }
  }
  return open_code(w, graph, roots, root_count(w->def));
}

int lu_write_repeating_loop(lu_loop_def def) {
  lu_arena *arena = def.text->arena;
  lu_ref *roots = lu_arena_copy(arena, def.roots, (size_t)root_count(def), sizeof *roots);
  lu_hoisted hoisted = lu_hoist(def.stage, def.graph, roots, root_count(def));
  lu_loop_def once = def;
  once.name = lu_format(arena, "once_%s", def.name);
  bool has_once = hoisted.count > 0 && def.layout->sites >= MIN_ONCE_SITES &&
                  def.graph->count <= MAX_INTERLEAVED_STATEMENTS / 2;
  int once_ways = has_once ? lu_write_flat_loop(once) : 1;

  writer w = open_function(def);
  tune(&w, hoisted.rest, roots);
  read_setting(&w, "turns", LU_SETTING_TURNS);
  if (has_once) {
    lu_append(line(&w), "if (turns == 1) return %s(arguments, begin, end);\n", once.name);
  }
  int chunk = CHUNK_VECTORS * w.target.lanes;
  const char *advance = lu_format(arena, ", kept += %d", w.target.ways);

  open_block(&w, lu_format(arena, "for (; begin < end; begin += %d)", chunk));
  lu_append(line(&w), "const size_t stop = end - begin < %d ? end : begin + %d;\n", chunk, chunk);
  declare_kept(&w, hoisted);
  if (hoisted.count > 0) {
    write_kept(&w, hoisted, advance);
  }
  lu_code code = open_turns(&w, hoisted.rest, roots);
  lu_append(line(&w), "kept = chunk;\n");
  open_sites(&w, code, "stop", advance);
  write_fallback(&w, code, "stop");
  write_outputs(&w, code, 1);
  close_blocks(&w, 0);
  return w.target.ways > once_ways ? w.target.ways : once_ways;
}

void lu_write_row_loop(lu_loop_def def, int rows) {
  lu_arena *arena = def.text->arena;
  writer w = open_function(def);
  read_setting(&w, "stride", LU_SETTING_STRIDE);
  read_setting(&w, "columns", LU_SETTING_COLUMNS);
  lu_band band = lu_make_band(def.stage, def.layout, def.graph, def.roots, rows);
  w.taps = band.taps;
  w.uses = count_uses(band.graph, band.tap_count);
  lu_code code = open_code(&w, band.graph, band.roots, rows * def.stage->output_count);
  int indent = w.indent;
  open_block(&w, lu_format(arena, "for (; begin + %d * stride < end; begin += %d * stride)",
                           rows - 1, rows));
  open_sites(&w, code, "begin + columns", "");
  write_outputs(&w, code, rows);
  close_blocks(&w, indent);
  if (def.fallback) {
    lu_append(line(&w), "if (begin < end) %s(arguments, begin, end);\n", def.fallback);
  }
  close_blocks(&w, 0);
}
