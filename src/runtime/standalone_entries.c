// A plan's tasks as plain loops over the caller's arrays of structs.
#include "runtime/standalone.h"

#include "runtime/reduce.h"

static const char WALL_HELPER[] =
    "\n// The index `offset` away on an axis that repeats its edge.\n"
    "static inline size_t lu_wall(size_t index, int offset, size_t size) {\n"
    "  ptrdiff_t moved = (ptrdiff_t)index + offset;\n"
    "  return moved < 0 ? 0 : (size_t)moved < size ? (size_t)moved : size - 1;\n"
    "}\n";

static const char PERIODIC_HELPER[] =
    "\n// The index `offset` away on an axis that wraps.\n"
    "static inline size_t lu_periodic(size_t index, int offset, size_t size) {\n"
    "  ptrdiff_t moved = (ptrdiff_t)index + offset;\n"
    "  if (moved < 0) {\n"
    "    return size - 1 - (size_t)(-1 - moved) % size;\n"
    "  }\n"
    "  return (size_t)moved < size ? (size_t)moved : (size_t)moved % size;\n"
    "}\n";

// The order of reduce.h, a term at a time. It takes the lanes, the chunk and how a lane adds.
#define SUM_HELPERS                                                                                \
  "\n// An accurate sum, in the order that gives the same bits as Lusine's own.\n"                 \
  "enum { LU_LANES = %d, LU_CHUNK = %d };\n\n"                                                     \
  "typedef struct lu_exact {\n  double value, error;\n} lu_exact;\n\n"                             \
  "typedef struct lu_sum {\n  lu_exact lanes[LU_LANES], whole;\n  size_t count;\n} lu_sum;\n\n"    \
  "static void lu_join(lu_exact *total, double value, double error) {\n"                           \
  "  double rounded = total->value + value;\n"                                                     \
  "  double share = rounded - total->value;\n"                                                     \
  "  total->error += (total->value - (rounded - share)) + (value - share);\n"                      \
  "  total->error += error;\n"                                                                     \
  "  total->value = rounded;\n"                                                                    \
  "}\n\n"                                                                                          \
  "static double lu_close_chunk(lu_sum *sum) {\n"                                                  \
  "  lu_exact chunk = {0, 0};\n"                                                                   \
  "  for (int i = 0; i < LU_LANES; i++) {\n"                                                       \
  "    lu_join(&chunk, sum->lanes[i].value, sum->lanes[i].error);\n"                               \
  "    sum->lanes[i].value = sum->lanes[i].error = 0;\n"                                           \
  "  }\n"                                                                                          \
  "  lu_join(&sum->whole, chunk.value, chunk.error);\n"                                            \
  "  return isfinite(sum->whole.error) ? sum->whole.value + sum->whole.error : "                   \
  "sum->whole.value;\n"                                                                            \
  "}\n\n"                                                                                          \
  "static void lu_add(lu_sum *sum, double term) {\n"                                               \
  "  %s;\n"                                                                                        \
  "  if (++sum->count %% LU_CHUNK == 0) {\n"                                                       \
  "    lu_close_chunk(sum);\n"                                                                     \
  "  }\n"                                                                                          \
  "}\n"

typedef struct writer {
  lu_text *text;
  const lu_state *state;
  const lu_plan *plan;
  lu_target target;
  const lu_stage *stage;
} writer;

static const lu_object *lattice_object(const lu_plan *plan, int lattice) {
  return plan->module->objects[lattice - 1];
}

static bool sums_floats(const lu_plan *plan, const lu_task *tasks) {
  for (const lu_task *task = tasks; task; task = task->next) {
    bool is_sum = task->kind == LU_TASK_REDUCE && task->op == LU_OP_SUM;
    if ((is_sum && plan->planes[task->from].type == LU_FLOAT) || sums_floats(plan, task->body)) {
      return true;
    }
  }
  return false;
}

static bool reads_neighbours(const lu_plan *plan, lu_boundary boundary) {
  for (int index = 0; index < plan->stage_count; index++) {
    const lu_stage *stage = &plan->stages[index];
    for (int i = 0; i < stage->input_count; i++) {
      if (lu_is_shifted(stage->inputs[i]) &&
          lattice_object(plan, stage->lattice)->boundary == boundary) {
        return true;
      }
    }
  }
  return false;
}

void lu_write_entry_helpers(lu_text *text, const lu_plan *plan) {
  lu_append(text, "%s%s", reads_neighbours(plan, LU_WALL) ? WALL_HELPER : "",
            reads_neighbours(plan, LU_PERIODIC) ? PERIODIC_HELPER : "");
  for (int i = 0; i < plan->entry_count; i++) {
    if (sums_floats(plan, plan->entries[i].tasks)) {
      lu_append(text, SUM_HELPERS, LU_SUM_LANES, LU_SUM_CHUNK,
                plan->precision == LU_DOUBLE
                    ? "lu_join(&sum->lanes[sum->count % LU_LANES], term, 0)"
                    : "sum->lanes[sum->count % LU_LANES].value += term");
      return;
    }
  }
}

static const char *index_text(const writer *w, int lattice, int axis, int offset) {
  if (offset == 0) {
    return lu_format(w->text->arena, "i%d", axis);
  }
  bool is_wall = lattice_object(w->plan, lattice)->boundary == LU_WALL;
  return lu_format(w->text->arena, "%s(i%d, %d, n%d)", is_wall ? "lu_wall" : "lu_periodic", axis,
                   offset, axis);
}

// An lvalue, unless the plane is a coordinate.
static const char *stream_text(const writer *w, lu_stream stream) {
  lu_arena *arena = w->text->arena;
  lu_plane plane = w->plan->planes[stream.plane];
  const char *member = w->state->members[stream.plane];
  if (plane.lattice == LU_UNIFORM) {
    return lu_format(arena, "program->%s", member);
  }
  if (plane.kind == LU_PLANE_COORDINATE) {
    return lu_format(arena, "(int32_t)%s",
                     index_text(w, plane.lattice, plane.axis, stream.offset[plane.axis]));
  }
  const char *site = index_text(w, plane.lattice, 0, stream.offset[0]);
  for (int axis = 1; axis < lattice_object(w->plan, plane.lattice)->rank; axis++) {
    site = lu_format(arena, axis > 1 ? "(%s) * n%d + %s" : "%s * n%d + %s", site, axis,
                     index_text(w, plane.lattice, axis, stream.offset[axis]));
  }
  return lu_format(arena, "program->%s.%s[%s]%s", w->state->objects[plane.lattice],
                   lu_is_work_plane(w->plan, stream.plane) ? "work" : "sites", site, member);
}

static const char *plane_text(const writer *w, int plane) {
  return stream_text(w, (lu_stream){.plane = plane});
}

static const char *type_of(const writer *w, int plane) {
  return lu_c_type(w->target, w->plan->planes[plane].type);
}

static int rank_of(const writer *w, int lattice) {
  return lattice == LU_UNIFORM ? 0 : lattice_object(w->plan, lattice)->rank;
}

// Returns the indent of the body.
static int open_loops(const writer *w, int lattice) {
  int rank = rank_of(w, lattice);
  for (int axis = 0; axis < rank; axis++) {
    lu_append(w->text, "  const size_t n%d = program->%s.size[%d];\n", axis,
              w->state->objects[lattice], axis);
  }
  for (int axis = 0; axis < rank; axis++) {
    lu_append(w->text, "%*sfor (size_t i%d = 0; i%d < n%d; i%d++) {\n", 2 + 2 * axis, "", axis,
              axis, axis, axis);
  }
  return 2 + 2 * rank;
}

static void close_loops(const writer *w, int lattice) {
  for (int axis = rank_of(w, lattice); axis > 0; axis--) {
    lu_append(w->text, "%*s}\n", 2 * axis, "");
  }
}

static const char *input_text(void *context, const lu_node *node, int way) {
  (void)way;
  const writer *w = context;
  return stream_text(w, w->stage->inputs[node->index]);
}

static void write_stage(writer *w, const lu_stage *stage) {
  size_t count = (size_t)stage->output_count;
  lu_ref *roots = lu_arena_copy(w->text->arena, stage->results, count, sizeof *roots);
  const lu_graph *graph = lu_expand(stage->graph, roots, stage->output_count);
  w->stage = stage;
  int indent = 2 + 2 * rank_of(w, stage->lattice);
  // The two parts differ in their indent. A C compiler could not hoist the first, since for all it
  // knows a store to a site changes what that reads.
  lu_code outside = lu_emit(graph, roots, stage->output_count, w->target, 2, input_text, w);
  lu_code code = lu_emit(graph, roots, stage->output_count, w->target, indent, input_text, w);
  lu_append(w->text, "%s", outside.uniform);
  open_loops(w, stage->lattice);
  lu_append(w->text, "%s", code.body);
  for (int i = 0; i < stage->output_count; i++) {
    lu_append(w->text, "%*sconst %s result%d = %s;\n", indent, "", type_of(w, stage->outputs[i]), i,
              code.results[i]);
  }
  for (int i = 0; i < stage->output_count; i++) {
    lu_append(w->text, "%*s%s = result%d;\n", indent, "", plane_text(w, stage->outputs[i]), i);
  }
  close_loops(w, stage->lattice);
}

static void write_sum(const writer *w, const lu_task *task) {
  lu_plane plane = w->plan->planes[task->from];
  bool is_float = plane.type == LU_FLOAT;
  lu_append(w->text,
            is_float ? "  lu_sum sum;\n  memset(&sum, 0, sizeof sum);\n" : "  uint32_t sum = 0;\n");
  int indent = open_loops(w, plane.lattice);
  lu_append(w->text, is_float ? "%*slu_add(&sum, (double)%s);\n" : "%*ssum += (uint32_t)%s;\n",
            indent, "", plane_text(w, task->from));
  close_loops(w, plane.lattice);
  lu_append(w->text, "  %s = (%s)%s;\n", plane_text(w, task->to), type_of(w, task->to),
            is_float ? "lu_close_chunk(&sum)" : "sum");
}

static void write_extreme(const writer *w, const lu_task *task) {
  static const char *const STARTS[2][2] = {{"INT32_MAX", "INT32_MIN"}, {"INFINITY", "-INFINITY"}};
  lu_plane plane = w->plan->planes[task->from];
  bool is_float = plane.type == LU_FLOAT;
  bool is_maximum = task->op == LU_OP_MAXIMUM;
  const char *type = type_of(w, task->from);
  lu_append(w->text, "  %s best = (%s)%s;\n", type, type, STARTS[is_float][is_maximum]);
  int indent = open_loops(w, plane.lattice);
  lu_append(w->text, "%*sconst %s value = %s;\n", indent, "", type, plane_text(w, task->from));
  lu_append(w->text, "%*sbest = value %c best%s ? value : best;\n", indent, "",
            is_maximum ? '>' : '<', is_float ? " || isnan(value)" : "");
  close_loops(w, plane.lattice);
  lu_append(w->text, "  %s = best%s\n", plane_text(w, task->to),
            is_float ? " + 0; // A zero comes out positive." : ";");
}

// The caller's arrays stay where they are, so a swap is a copy.
static void write_swap(const writer *w, const lu_task *task) {
  int lattice = w->plan->planes[task->to].lattice;
  int indent = open_loops(w, lattice);
  lu_append(w->text, "%*s%s = %s;\n", indent, "", plane_text(w, task->to),
            plane_text(w, task->from));
  close_loops(w, lattice);
}

static void write_task(writer *w, const lu_task *task, const char *name) {
  lu_append(w->text, "\nstatic void %s(%s *program) {\n", name, w->state->type);
  if (task->kind == LU_TASK_STAGE) {
    write_stage(w, &w->plan->stages[task->stage]);
  } else if (task->kind == LU_TASK_SWAP) {
    write_swap(w, task);
  } else if (task->op == LU_OP_SUM) {
    write_sum(w, task);
  } else {
    write_extreme(w, task);
  }
  lu_append(w->text, "}\n");
}

typedef struct caller {
  const char *name;
  lu_text body;
  int calls;
} caller;

static void write_tasks(writer *w, const lu_task *tasks, caller *entry, int depth) {
  static const char *const VERBS[] = {
      [LU_TASK_STAGE] = "compute", [LU_TASK_REDUCE] = "reduce", [LU_TASK_SWAP] = "copy"};
  for (const lu_task *task = tasks; task; task = task->next) {
    if (task->kind == LU_TASK_LOOP) {
      lu_append(&entry->body, "%*sfor (int32_t left%d = %s; left%d > 0; left%d--) {\n", 2 * depth,
                "", depth, plane_text(w, task->from), depth, depth);
      write_tasks(w, task->body, entry, depth + 1);
      lu_append(&entry->body, "%*s}\n", 2 * depth, "");
    } else {
      const char *name =
          lu_format(w->text->arena, "lu_%s_%s%d", entry->name, VERBS[task->kind], ++entry->calls);
      write_task(w, task, name);
      lu_append(&entry->body, "%*s%s(program);\n", 2 * depth, "", name);
    }
  }
}

void lu_write_entry(lu_text *text, const lu_state *state, const lu_entry *entry, const char *name) {
  writer w = {text, state, state->plan, lu_target_for(LU_ISA_SCALAR, state->plan->precision), NULL};
  caller function = {name, lu_empty_text(text->arena), 0};
  write_tasks(&w, entry->tasks, &function, 1);
  lu_append(text, "\nvoid %s(%s *program) {\n%s}\n", name, state->type,
            entry->tasks ? function.body.chars : "  (void)program;\n");
}
