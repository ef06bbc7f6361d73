// An update is planned by peeling its graph. Each node gets a level, the number of cuts before it.
// Level by level, the values that must be kept are extracted as a stage and then overwritten in the
// graph by inputs that read them back, until no store is left.
#include "runtime/plan.h"

#include "runtime/repeats.h"

#include <string.h>

// Planning takes time in proportion to the product of these two. The C compiler is the tighter
// limit on operations, so this one only has to make a refusal quick.
enum {
  MAX_STAGES = 512,
  MAX_OPERATIONS = 50000
};

typedef struct planner {
  lu_arena *arena;
  lu_plan *plan;
  const lu_function *entry;
  int operations;
  lu_task **tail;
} planner;

typedef struct update {
  planner *planner;
  lu_graph *graph; // A private copy, whose input at node i is streams[i].
  lu_stream *streams;
  int *levels;
  bool *is_kept; // A later stage reads it from a plane.
  int first_observer_level;

  // The stores that no stage has made yet.
  lu_ref *values;
  int *slots;
  int store_count;

  lu_task *swaps;
} update;

bool lu_is_shifted(lu_stream stream) {
  return stream.offset[0] || stream.offset[1] || stream.offset[2];
}

bool lu_has_loops(const lu_graph *graph) {
  for (lu_ref ref = 1; ref < graph->count; ref++) {
    if (graph->nodes[ref].op == LU_OP_LOOP) {
      return true;
    }
  }
  return false;
}

static lu_task *add_task(planner *p, lu_task task) {
  lu_task *added = lu_arena_copy(p->arena, &task, 1, sizeof task);
  *p->tail = added;
  p->tail = &added->next;
  return added;
}

static int add_plane(planner *p, lu_plane plane) {
  LU_PUSH(p->arena, p->plan->planes, p->plan->plane_count, plane);
  return p->plan->plane_count - 1;
}

static int coordinate_plane(planner *p, int lattice, int axis) {
  for (int i = 0; i < p->plan->plane_count; i++) {
    const lu_plane *plane = &p->plan->planes[i];
    if (plane->kind == LU_PLANE_COORDINATE && plane->lattice == lattice && plane->axis == axis) {
      return i;
    }
  }
  return add_plane(p, (lu_plane){LU_PLANE_COORDINATE, LU_INT, lattice, axis});
}

static void read_from(update *u, lu_ref ref, lu_stream stream) {
  lu_node *node = &u->graph->nodes[ref];
  *node = (lu_node){.op = LU_OP_INPUT, .type = node->type, .lattice = node->lattice};
  u->streams[ref] = stream;
}

static bool is_in_a_plane(const update *u, lu_ref ref) {
  return u->graph->nodes[ref].op == LU_OP_INPUT && !lu_is_shifted(u->streams[ref]);
}

// Which planes may not be written now, with room for `extra` planes more.
static bool *busy_planes(const update *u, int extra) {
  bool *is_busy = LU_NEW(u->planner->arena, bool, (size_t)(u->planner->plan->plane_count + extra));
  const bool *is_live = lu_live_nodes(u->graph, u->values, u->store_count);
  for (lu_ref ref = 1; ref < u->graph->count; ref++) {
    if (is_live[ref] && u->graph->nodes[ref].op == LU_OP_INPUT && u->streams[ref].plane >= 0) {
      is_busy[u->streams[ref].plane] = true;
    }
  }
  for (const lu_task *swap = u->swaps; swap; swap = swap->next) {
    is_busy[swap->from] = true;
  }
  return is_busy;
}

static int take_temporary(planner *p, bool *is_busy, const lu_node *value) {
  int index = p->plan->module->slot_count;
  for (; index < p->plan->plane_count; index++) {
    const lu_plane *plane = &p->plan->planes[index];
    if (plane->kind == LU_PLANE_TEMPORARY && plane->type == value->type &&
        plane->lattice == value->lattice && !is_busy[index]) {
      break;
    }
  }
  if (index == p->plan->plane_count) {
    add_plane(p, (lu_plane){LU_PLANE_TEMPORARY, value->type, value->lattice, 0});
  }
  is_busy[index] = true;
  return index;
}

// Turns this level's neighbours and reductions, whose operands are in planes by now, into inputs.
static void resolve_cuts(update *u, int level) {
  bool *is_busy = busy_planes(u, u->graph->count);
  for (lu_ref ref = 1; ref < u->graph->count; ref++) {
    const lu_node *node = &u->graph->nodes[ref];
    if (u->levels[ref] != level || !lu_reads_other_sites(node->op)) {
      continue;
    }
    lu_stream stream = u->streams[node->operands[0]];
    if (node->op == LU_OP_NEIGHBOUR) {
      memcpy(stream.offset, node->offset, sizeof stream.offset);
    } else {
      int result = take_temporary(u->planner, is_busy, node);
      add_task(u->planner, (lu_task){.kind = LU_TASK_REDUCE,
                                     .is_observer = level >= u->first_observer_level,
                                     .op = node->op,
                                     .from = stream.plane,
                                     .to = result});
      stream.plane = result;
    }
    read_from(u, ref, stream);
  }
}

typedef struct extraction {
  const update *update;
  lu_stage *stage;
} extraction;

static lu_ref number_input(void *context, lu_graph *to, lu_ref original, lu_node node) {
  const extraction *job = context;
  if (node.op == LU_OP_INPUT) {
    lu_stage *stage = job->stage;
    node.index = stage->input_count;
    LU_PUSH(to->arena, stage->inputs, stage->input_count, job->update->streams[original]);
  }
  return lu_add_node(to, node);
}

// The values that one stage computes, and for each its slot, or -1 if it is only kept.
typedef struct roots {
  lu_ref *values;
  int *slots;
  int count;
} roots;

static void add_root(lu_arena *arena, roots *to, lu_ref value, int slot) {
  to->slots = lu_arena_grow(arena, to->slots, (size_t)to->count, sizeof *to->slots);
  to->slots[to->count] = slot;
  LU_PUSH(arena, to->values, to->count, value);
}

static roots take_roots(update *u, int level, int lattice) {
  lu_arena *arena = u->planner->arena;
  const lu_node *nodes = u->graph->nodes;
  roots taken = {0};
  int left = 0;
  for (int i = 0; i < u->store_count; i++) {
    lu_ref value = u->values[i];
    if (u->levels[value] == level && nodes[value].lattice == lattice) {
      add_root(arena, &taken, value, u->slots[i]);
      u->is_kept[value] = false;
    } else {
      u->values[left] = value;
      u->slots[left++] = u->slots[i];
    }
  }
  u->store_count = left;
  for (lu_ref ref = 1; ref < u->graph->count; ref++) {
    if (u->is_kept[ref] && u->levels[ref] == level && nodes[ref].lattice == lattice &&
        !is_in_a_plane(u, ref)) {
      add_root(arena, &taken, ref, -1);
    }
  }
  return taken;
}

// A store goes straight to its slot unless the old value is still needed, later or by a neighbour.
static void place_outputs(update *u, lu_stage *stage, roots taken) {
  enum {
    UNPLACED = -1
  };
  planner *p = u->planner;
  for (int i = 0; i < taken.count; i++) {
    if (!lu_is_constant(u->graph, taken.values[i])) {
      read_from(u, taken.values[i], (lu_stream){.plane = UNPLACED});
    }
  }
  bool *is_busy = busy_planes(u, taken.count);
  for (int i = 0; i < stage->input_count; i++) {
    is_busy[stage->inputs[i].plane] |= lu_is_shifted(stage->inputs[i]);
  }
  for (int i = 0; i < taken.count; i++) {
    int slot = taken.slots[i];
    int plane = slot;
    if (slot < 0 || is_busy[slot]) {
      plane = take_temporary(p, is_busy, &u->graph->nodes[taken.values[i]]);
    }
    if (slot >= 0 && plane != slot) {
      lu_task swap = {.kind = LU_TASK_SWAP, .from = plane, .to = slot, .next = u->swaps};
      u->swaps = lu_arena_copy(p->arena, &swap, 1, sizeof swap);
    }
    stage->outputs[i] = plane;
    u->streams[taken.values[i]].plane = plane;
  }
}

static void plan_stage(update *u, int level, int lattice) {
  planner *p = u->planner;
  roots taken = take_roots(u, level, lattice);
  if (taken.count == 0) {
    return;
  }
  if (p->plan->stage_count == MAX_STAGES) {
    lu_raise(p->arena, LU_COMPILE_ERROR,
             "%s: error: '%s' takes the program past its limit of %d passes over its fields",
             p->entry->source->name, p->entry->short_name, MAX_STAGES);
  }
  lu_stage stage = {
      .lattice = lattice,
      .results = lu_arena_copy(p->arena, taken.values, (size_t)taken.count, sizeof(lu_ref)),
      .outputs = LU_NEW(p->arena, int, (size_t)taken.count),
      .output_count = taken.count,
  };
  extraction job = {u, &stage};
  stage.graph = lu_extract(u->graph, stage.results, taken.count, number_input, &job);
  place_outputs(u, &stage, taken);
  add_task(p, (lu_task){.kind = LU_TASK_STAGE,
                        .is_observer = level >= u->first_observer_level,
                        .stage = p->plan->stage_count});
  LU_PUSH(p->arena, p->plan->stages, p->plan->stage_count, stage);
}

// Lifts each node above the cuts that it waits for, and returns the highest level among `counted`.
// A loop's variables refer forwards, so one sweep may not be enough.
static int settle_levels(update *u, const bool *counted) {
  int highest = -1;
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (lu_ref ref = 1; ref < u->graph->count; ref++) {
      const lu_node *node = &u->graph->nodes[ref];
      bool is_cut = lu_reads_other_sites(node->op) && !is_in_a_plane(u, node->operands[0]);
      for (int i = 0; i < 3; i++) {
        int level = node->operands[i] ? u->levels[node->operands[i]] + is_cut : 0;
        if (level > u->levels[ref]) {
          u->levels[ref] = level;
          has_changed = true;
        }
      }
      if (counted[ref] && u->levels[ref] > highest) {
        highest = u->levels[ref];
      }
    }
  }
  return highest;
}

// What only serves slots that the update never reads goes after everything else.
static void separate_observers(update *u) {
  planner *p = u->planner;
  const bool *is_read = busy_planes(u, 0);
  lu_ref *fed_back = LU_NEW(p->arena, lu_ref, (size_t)u->store_count);
  int count = 0;
  for (int i = 0; i < u->store_count; i++) {
    if (is_read[u->slots[i]]) {
      fed_back[count++] = u->values[i];
    }
  }
  const bool *is_needed = lu_live_nodes(u->graph, fed_back, count);
  u->first_observer_level = settle_levels(u, is_needed) + 1;
  for (lu_ref ref = 1; ref < u->graph->count; ref++) {
    if (!is_needed[ref] && u->levels[ref] < u->first_observer_level) {
      u->levels[ref] = u->first_observer_level;
    }
  }
}

static update begin_update(planner *p, lu_graph *graph, const lu_action *action) {
  update u = {.planner = p, .first_observer_level = INT32_MAX, .store_count = action->store_count};
  u.values = LU_NEW(p->arena, lu_ref, (size_t)u.store_count);
  u.slots = LU_NEW(p->arena, int, (size_t)u.store_count);
  for (int i = 0; i < u.store_count; i++) {
    lu_store store = action->stores[i];
    lu_plane plane = p->plan->planes[store.slot];
    if (graph->nodes[store.value].lattice != plane.lattice) {
      lu_node spread = {LU_OP_SPREAD, plane.type, {store.value}, .lattice = plane.lattice};
      store.value = lu_add_node(graph, spread);
    }
    u.values[i] = store.value;
    u.slots[i] = store.slot;
  }
  u.graph = lu_extract(graph, u.values, u.store_count, NULL, NULL);
  p->operations += u.graph->count;
  if (p->operations > MAX_OPERATIONS) {
    lu_raise(p->arena, LU_COMPILE_ERROR,
             "%s: error: '%s' takes the program past its limit of %d operations",
             p->entry->source->name, p->entry->short_name, MAX_OPERATIONS);
  }

  u.streams = LU_NEW(p->arena, lu_stream, (size_t)u.graph->count);
  u.levels = LU_NEW(p->arena, int, (size_t)u.graph->count);
  u.is_kept = LU_NEW(p->arena, bool, (size_t)u.graph->count);
  for (lu_ref ref = 1; ref < u.graph->count; ref++) {
    lu_node node = u.graph->nodes[ref];
    if (node.op == LU_OP_INPUT) {
      u.streams[ref].plane = node.index;
    } else if (node.op == LU_OP_COORDINATE) {
      read_from(&u, ref, (lu_stream){.plane = coordinate_plane(p, node.lattice, node.index)});
    } else if (lu_reads_other_sites(node.op)) {
      u.is_kept[node.operands[0]] = true;
    } else if (node.op == LU_OP_AFTER && node.lattice == LU_UNIFORM && !node.loop) {
      // Other uniform work is cheap enough to repeat for each block of sites. A loop may not be.
      u.is_kept[ref] = true;
    }
  }
  return u;
}

static void plan_update(planner *p, lu_graph *graph, const lu_action *action, bool is_whole_entry) {
  update u = begin_update(p, graph, action);
  if (is_whole_entry) {
    separate_observers(&u);
  }
  int last_level = settle_levels(&u, lu_live_nodes(u.graph, u.values, u.store_count));
  const lu_module *module = p->plan->module;
  for (int level = 0; level <= last_level; level++) {
    resolve_cuts(&u, level);
    plan_stage(&u, level, LU_UNIFORM);
    for (int i = 0; i < module->object_count; i++) {
      if (module->objects[i]->rank > 0) {
        plan_stage(&u, level, module->objects[i]->lattice);
      }
    }
  }
  for (const lu_task *swap = u.swaps; swap; swap = swap->next) {
    add_task(p, (lu_task){.kind = LU_TASK_SWAP, .from = swap->from, .to = swap->to});
  }
}

static lu_task *plan_actions(planner *p, lu_graph *graph, const lu_action *actions,
                             bool is_whole_entry) {
  lu_task **outer = p->tail;
  lu_task *first = NULL;
  p->tail = &first;
  for (const lu_action *action = actions; action; action = action->next) {
    if (action->is_loop) {
      lu_task *body = plan_actions(p, graph, action->body, false);
      add_task(p, (lu_task){.kind = LU_TASK_LOOP, .from = action->count_slot, .body = body});
    } else {
      plan_update(p, graph, action, is_whole_entry && !actions->next);
    }
  }
  p->tail = outer;
  lu_mark_repeatable(p->plan, first);
  return first;
}

lu_plan *lu_plan_program(lu_module *module, lu_precision precision) {
  lu_arena *arena = module->arena;
  lu_plan *plan = LU_NEW(arena, lu_plan, 1);
  *plan = (lu_plan){.module = module, .precision = precision};

  // Lowering adds slots, so all of it comes before the first temporary plane.
  lu_entry_graph *lowered = LU_NEW(arena, lu_entry_graph, (size_t)module->function_count);
  for (int i = 0; i < module->function_count; i++) {
    const lu_function *function = module->functions[i];
    if (lu_is_entry(function)) {
      lowered[plan->entry_count] = lu_lower_entry(module, function, precision);
      LU_PUSH(arena, plan->entries, plan->entry_count, ((lu_entry){.function = function}));
    }
  }
  planner p = {.arena = arena, .plan = plan};
  for (int i = 0; i < module->slot_count; i++) {
    add_plane(&p, (lu_plane){LU_PLANE_SLOT, module->slots[i].type, module->slots[i].lattice, 0});
  }
  for (int i = 0; i < plan->entry_count; i++) {
    p.entry = plan->entries[i].function;
    int first_stage = plan->stage_count;
    plan->entries[i].tasks = plan_actions(&p, lowered[i].graph, lowered[i].actions, true);
    for (int k = first_stage; k < plan->stage_count; k++) {
      plan->entries[i].has_inner_loops |= lu_has_loops(plan->stages[k].graph);
    }
  }
  return plan;
}
