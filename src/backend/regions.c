// A node's guards are the conditions that hold wherever its value is used. A list of guards, in the
// order in which they nest, names a region. Only those worth a test of their own are kept.
#include "backend/regions.h"

enum {
  MAX_GUARDS = 16,   // Conditions nested deeper are not tested, which keeps the time linear.
  WORTH_A_TEST = 12, // A test takes two or three operations, and is sometimes mispredicted.
};

typedef struct candidate {
  lu_region region;
  int guard_count;
  int work;
  int next; // Another with the same condition or loop.
  int kept; // The number of the region that it ends up in.
} candidate;

typedef struct placer {
  const lu_graph *graph;
  candidate *candidates;
  int count;
  int *first; // For a condition or loop, the latest of its candidates.
  int *home;
  const bool *is_live, *is_uniform;
  int *marks; // For each condition and polarity, the last `mark` under which it was seen.
  int mark;
} placer;

bool lu_is_supplied(lu_op op) {
  return op == LU_OP_INPUT || op == LU_OP_COORDINATE || lu_reads_other_sites(op);
}

// A carry's third operand is left to its loop's end.
static int operand_count(const lu_node *node) {
  if (lu_is_supplied(node->op)) {
    return 0;
  }
  return node->op == LU_OP_CARRY ? 2 : 3;
}

static bool is_in_loop(const lu_graph *graph, lu_ref ref, lu_ref loop) {
  lu_ref around = graph->nodes[ref].loop;
  while (around > loop) {
    around = graph->nodes[around].operands[1];
  }
  return around == loop;
}

// Uniform nodes run before the caller's loop, unless they share a counted loop with others.
static bool *find_uniform_nodes(const lu_graph *graph, const bool *is_live) {
  bool *is_uniform = LU_NEW(graph->arena, bool, graph->count);
  bool *is_mixed = LU_NEW(graph->arena, bool, graph->count);
  is_uniform[0] = true;
  for (lu_ref ref = 1; ref < graph->count; ref++) {
    const lu_node *node = &graph->nodes[ref];
    is_uniform[ref] = node->lattice == LU_UNIFORM && !is_mixed[ref];
    for (int i = 0; i < operand_count(node); i++) {
      is_uniform[ref] &= is_uniform[node->operands[i]];
    }
    lu_ref loop = node->operands[0];
    if (node->op != LU_OP_END || !is_uniform[loop]) {
      continue;
    }
    for (lu_ref inner = loop + 1; inner < ref; inner++) {
      const lu_node *part = &graph->nodes[inner];
      bool varies =
          !is_uniform[inner] || (part->op == LU_OP_CARRY && !is_uniform[part->operands[2]]);
      is_mixed[loop] |= varies && is_live[inner] && is_in_loop(graph, inner, loop);
    }
    if (is_mixed[loop]) {
      ref = loop - 1;
    }
  }
  return is_uniform;
}

static int find_child(const placer *p, int parent, lu_ref key, bool polarity) {
  int index = p->first[key];
  while (index && (p->candidates[index].region.parent != parent ||
                   p->candidates[index].region.polarity != polarity)) {
    index = p->candidates[index].next;
  }
  return index;
}

// `key` is a condition or a loop.
static int child(placer *p, int parent, lu_ref key, bool polarity) {
  int index = find_child(p, parent, key, polarity);
  if (index) {
    return index;
  }
  bool is_loop = p->graph->nodes[key].op == LU_OP_LOOP;
  const candidate *outer = &p->candidates[parent];
  candidate made = {
      .region = {.parent = parent,
                 .loop = is_loop ? key : 0,
                 .condition = is_loop ? 0 : key,
                 .polarity = polarity,
                 .loop_depth = outer->region.loop_depth + is_loop},
      .guard_count = outer->guard_count + !is_loop,
      .next = p->first[key],
  };
  p->first[key] = p->count;
  LU_PUSH(p->graph->arena, p->candidates, p->count, made);
  return p->count - 1;
}

static int side_region(placer *p, int parent, lu_ref condition, bool polarity) {
  if (p->candidates[parent].guard_count == MAX_GUARDS) {
    return parent;
  }
  for (int index = parent; index; index = p->candidates[index].region.parent) {
    if (p->candidates[index].region.condition == condition) {
      return parent;
    }
  }
  return child(p, parent, condition, polarity);
}

static int keep_marked_guards(placer *p, int index) {
  lu_region region = p->candidates[index].region;
  if (!region.parent) {
    return index;
  }
  int parent = keep_marked_guards(p, region.parent);
  if (region.condition && p->marks[2 * region.condition + region.polarity] != p->mark) {
    return parent;
  }
  if (parent == region.parent) {
    return index;
  }
  return child(p, parent, region.loop ? region.loop : region.condition, region.polarity);
}

// The guards that both have, at whatever depth. Their common ancestor would lose a rare condition
// whose selects are used in different places.
static int common_region(placer *p, int a, int b) {
  p->mark++;
  for (int index = b; index; index = p->candidates[index].region.parent) {
    const lu_region *region = &p->candidates[index].region;
    p->marks[2 * region->condition + region->polarity] = p->mark;
  }
  return keep_marked_guards(p, a);
}

// The innermost loop that a node runs in.
static lu_ref loop_around(const lu_graph *graph, lu_ref ref) {
  const lu_node *node = &graph->nodes[ref];
  if (node->op == LU_OP_END) {
    node = &graph->nodes[node->operands[0]];
  }
  return node->op == LU_OP_LOOP ? node->operands[1] : node->loop;
}

static void use(placer *p, lu_ref ref, int user) {
  if (!ref || p->graph->nodes[ref].op == LU_OP_CARRY) {
    return; // A carry runs with its loop.
  }
  // Leave the loops that cannot change it, and the caller's own if it is uniform.
  lu_ref loop = loop_around(p->graph, ref);
  int region = user;
  for (int index = user; index; index = p->candidates[index].region.parent) {
    const lu_region *outer = &p->candidates[index].region;
    if (loop && outer->loop == loop) {
      break;
    }
    if (outer->loop) {
      region = outer->parent;
    } else if (index == LU_BODY_REGION && p->is_uniform[ref]) {
      region = LU_UNIFORM_REGION;
    }
  }
  if (p->graph->nodes[ref].op == LU_OP_CONSTANT) {
    region = LU_UNIFORM_REGION;
  }
  int known = p->home[ref];
  p->home[ref] = known && known != region ? common_region(p, known, region) : region;
}

static void place_loop(placer *p, lu_ref end) {
  lu_ref loop = p->graph->nodes[end].operands[0];
  int body = child(p, p->home[end], loop, true);
  p->candidates[body].work += WORTH_A_TEST;
  use(p, p->graph->nodes[loop].operands[0], p->home[end]);
  p->home[loop] = body;
  for (lu_ref ref = loop + 1; ref < end; ref++) {
    const lu_node *node = &p->graph->nodes[ref];
    if (node->op == LU_OP_CARRY && node->operands[0] == loop && p->is_live[ref]) {
      p->home[ref] = body;
      use(p, node->operands[1], p->home[end]);
      use(p, node->operands[2], body);
    }
  }
}

static void place_operands(placer *p, lu_ref ref) {
  const lu_node *node = &p->graph->nodes[ref];
  const lu_ref *operands = node->operands;
  int home = p->home[ref];
  p->candidates[home].work += lu_work_of(node);
  switch (node->op) {
  case LU_OP_SELECT:
    use(p, operands[0], home);
    for (int side = 1; side <= 2; side++) {
      int region = side_region(p, home, operands[0], side == 1);
      p->candidates[region].work++; // The select itself is skipped too.
      use(p, operands[side], region);
    }
    break;
  case LU_OP_END:
    place_loop(p, ref);
    break;
  case LU_OP_AFTER:
    use(p, operands[0], home);
    break;
  case LU_OP_LOOP:
  case LU_OP_CARRY:
    break;
  default:
    for (int i = 0; i < operand_count(node); i++) {
      use(p, operands[i], home);
    }
  }
}

static bool is_rare(const placer *p, const lu_region *region) {
  return region->polarity && p->graph->nodes[region->condition].op == LU_OP_RARELY;
}

static void keep_costly_regions(placer *p, lu_placement *placement) {
  for (int index = p->count - 1; index > LU_BODY_REGION; index--) {
    candidate *c = &p->candidates[index];
    if (c->work > 0 && is_rare(p, &c->region)) {
      c->work += WORTH_A_TEST;
    }
    p->candidates[c->region.parent].work += c->work;
  }
  for (int index = 0; index < p->count; index++) {
    candidate *c = &p->candidates[index];
    lu_region region = c->region;
    bool is_usual = !region.polarity && p->graph->nodes[region.condition].op == LU_OP_RARELY;
    region.parent = p->candidates[region.parent].kept;
    if (index > LU_BODY_REGION && (c->work < WORTH_A_TEST || is_usual)) {
      c->kept = region.parent;
    } else {
      c->kept = placement->region_count;
      LU_PUSH(p->graph->arena, placement->regions, placement->region_count, region);
    }
  }
}

// A select that runs inside a skipped side costs nothing: its value starts as the other side's. Of
// two such sides, the costlier is the likelier to be skipped.
static int region_of_side(const placer *p, lu_ref select) {
  int home = p->home[select];
  int best = 0;
  for (int side = 1; side <= 2; side++) {
    int region = find_child(p, home, p->graph->nodes[select].operands[0], side == 1);
    const candidate *c = &p->candidates[region];
    if (region && c->kept != p->candidates[home].kept && c->work > p->candidates[best].work) {
      best = region;
    }
  }
  return best;
}

lu_placement lu_place_nodes(const lu_graph *graph, const lu_ref *roots, int root_count) {
  lu_arena *arena = graph->arena;
  placer p = {
      .graph = graph,
      .first = LU_NEW(arena, int, graph->count),
      .home = LU_NEW(arena, int, graph->count),
      .is_live = lu_live_nodes(graph, roots, root_count),
      .marks = LU_NEW(arena, int, 2 * graph->count),
  };
  p.is_uniform = find_uniform_nodes(graph, p.is_live);
  while (p.count <= LU_BODY_REGION) {
    LU_PUSH(arena, p.candidates, p.count, (candidate){0});
  }
  for (int i = 0; i < root_count; i++) {
    use(&p, roots[i], LU_BODY_REGION);
  }
  for (lu_ref ref = graph->count - 1; ref > 0; ref--) {
    if (p.home[ref]) {
      place_operands(&p, ref);
    }
  }

  lu_placement placement = {.home = p.home, .is_inside = LU_NEW(arena, bool, graph->count)};
  keep_costly_regions(&p, &placement);
  for (lu_ref ref = 1; ref < graph->count; ref++) {
    int home = p.home[ref];
    int side = home && graph->nodes[ref].op == LU_OP_SELECT ? region_of_side(&p, ref) : 0;
    placement.is_inside[ref] = side != 0;
    placement.home[ref] = p.candidates[side ? side : home].kept;
    placement.regions[placement.home[ref]].has_selects |= side != 0;
  }
  return placement;
}
