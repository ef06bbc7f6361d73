// List scheduling. Nodes keep the order in which they were written, except that a region waits for
// the last select on its condition, so as to do all that it can in one block, and an exit goes as
// early as it can.
#include "backend/schedule.h"

// A node, or a region if its number is at least the graph's count.
typedef struct task {
  int key;        // Of the tasks that are ready, the least key goes first.
  int waiting;    // For so many nodes.
  int first_edge; // To what waits for a node.
  bool is_queued; // A region is in its parent's heap, or running.
  int *heap;      // A region's tasks that are ready.
  int heap_count, heap_size;
} task;

typedef struct edge {
  int to, next;
} edge;

typedef struct scheduler {
  const lu_graph *graph;
  lu_schedule schedule;
  task *tasks;
  edge *edges;
  int edge_count;
} scheduler;

static const lu_region *region_at(const scheduler *s, int region) {
  return &s->schedule.placement.regions[region];
}

static bool has_step(const scheduler *s, lu_ref ref) {
  lu_op op = s->graph->nodes[ref].op;
  return s->schedule.placement.home[ref] && op != LU_OP_CONSTANT && op != LU_OP_LOOP &&
         op != LU_OP_END;
}

static int region_around(const scheduler *s, int id) {
  int count = s->graph->count;
  return id < count ? s->schedule.placement.home[id] : region_at(s, id - count)->parent;
}

static bool goes_first(const scheduler *s, int a, int b) {
  return s->tasks[a].key != s->tasks[b].key ? s->tasks[a].key < s->tasks[b].key : a < b;
}

static void push(scheduler *s, task *region, int id) {
  if (region->heap_count == region->heap_size) {
    LU_PUSH(s->graph->arena, region->heap, region->heap_size, id);
  }
  int at = region->heap_count++;
  for (; at > 0 && goes_first(s, id, region->heap[(at - 1) / 2]); at = (at - 1) / 2) {
    region->heap[at] = region->heap[(at - 1) / 2];
  }
  region->heap[at] = id;
}

static int pop(const scheduler *s, task *region) {
  int *heap = region->heap;
  int first = heap[0];
  int last = heap[--region->heap_count];
  int at = 0;
  for (int below = 1; below < region->heap_count; below = 2 * at + 1) {
    below += below + 1 < region->heap_count && goes_first(s, heap[below + 1], heap[below]);
    if (goes_first(s, last, heap[below])) {
      break;
    }
    heap[at] = heap[below];
    at = below;
  }
  heap[at] = last;
  return first;
}

// Offers a task to the region around it if it can run, and that region to its own, and so on.
static void offer(scheduler *s, int id) {
  int count = s->graph->count;
  while (region_around(s, id)) {
    task *offered = &s->tasks[id];
    if (offered->waiting || offered->is_queued || (id >= count && !offered->heap_count)) {
      return;
    }
    offered->is_queued = true;
    int around = count + region_around(s, id);
    push(s, &s->tasks[around], id);
    id = around;
  }
}

// A loop cannot pause, so it does the waiting for whatever its body needs from outside.
static void wait_for(scheduler *s, int id, lu_ref operand) {
  if (!has_step(s, operand)) {
    return;
  }
  int depth = region_at(s, s->schedule.placement.home[operand])->loop_depth;
  int key = s->tasks[id].key;
  while (region_at(s, region_around(s, id))->loop_depth > depth) {
    id = s->graph->count + region_around(s, id);
  }
  task *needed = &s->tasks[operand];
  // An input is read just before its first use.
  if (lu_is_supplied(s->graph->nodes[operand].op) && (!needed->first_edge || key <= needed->key)) {
    needed->key = key - 1;
  }
  s->tasks[id].waiting++;
  edge made = {id, needed->first_edge};
  needed->first_edge = s->edge_count;
  LU_PUSH(s->graph->arena, s->edges, s->edge_count, made);
}

static void link_node(scheduler *s, lu_ref ref) {
  const lu_node *node = &s->graph->nodes[ref];
  if (node->op == LU_OP_CARRY) {
    int loop = s->graph->count + s->schedule.placement.home[ref];
    wait_for(s, loop, node->operands[1]);
    lu_ref next = node->operands[2];
    int next_depth = region_at(s, s->schedule.placement.home[next])->loop_depth;
    if (next_depth < region_at(s, s->schedule.placement.home[ref])->loop_depth) {
      wait_for(s, loop, next);
    }
  } else if (!lu_is_supplied(node->op)) {
    for (int i = 0; i < 3; i++) {
      wait_for(s, ref, node->operands[i]);
    }
  }
}

static void link_tasks(scheduler *s) {
  const lu_graph *graph = s->graph;
  lu_ref *last_select = LU_NEW(graph->arena, lu_ref, graph->count);
  for (lu_ref ref = 1; ref < graph->count; ref++) {
    s->tasks[ref].key = graph->nodes[ref].op == LU_OP_EXIT ? 0 : 4 * ref;
    if (has_step(s, ref)) {
      link_node(s, ref);
      if (graph->nodes[ref].op == LU_OP_SELECT) {
        last_select[graph->nodes[ref].operands[0]] = ref;
      }
    }
  }
  for (int index = LU_BODY_REGION + 1; index < s->schedule.placement.region_count; index++) {
    const lu_region *region = region_at(s, index);
    int id = graph->count + index;
    lu_ref place = region->loop ? region->loop : last_select[region->condition];
    s->tasks[id].key = 4 * place + 1 + region->has_selects;
    wait_for(s, id, region->loop ? graph->nodes[region->loop].operands[0] : region->condition);
  }
}

static int add_step(scheduler *s, lu_step step) {
  LU_PUSH(s->graph->arena, s->schedule.steps, s->schedule.step_count, step);
  return s->schedule.step_count - 1;
}

static void run_region(scheduler *s, int region, int outer_block) {
  int count = s->graph->count;
  task *self = &s->tasks[count + region];
  int block = add_step(s, (lu_step){.kind = LU_STEP_OPEN, .subject = region, .block = outer_block});
  while (self->heap_count) {
    int id = pop(s, self);
    if (id >= count) {
      run_region(s, id - count, block);
      continue;
    }
    add_step(s, (lu_step){.kind = LU_STEP_NODE, .subject = id, .block = block});
    for (int e = s->tasks[id].first_edge; e; e = s->edges[e].next) {
      s->tasks[s->edges[e].to].waiting--;
      offer(s, s->edges[e].to);
    }
  }
  int end = add_step(s, (lu_step){.kind = LU_STEP_CLOSE, .subject = region, .block = block});
  s->schedule.steps[block].end = end;
  self->is_queued = false;
}

lu_schedule lu_make_schedule(const lu_graph *graph, const lu_ref *roots, int root_count) {
  scheduler s = {.graph = graph, .schedule.placement = lu_place_nodes(graph, roots, root_count)};
  s.tasks = LU_NEW(graph->arena, task, graph->count + s.schedule.placement.region_count);
  LU_PUSH(graph->arena, s.edges, s.edge_count, (edge){0});
  link_tasks(&s);
  for (lu_ref ref = 1; ref < graph->count; ref++) {
    if (has_step(&s, ref)) {
      offer(&s, ref);
    }
  }
  run_region(&s, LU_UNIFORM_REGION, 0);
  run_region(&s, LU_BODY_REGION, 0);
  for (lu_ref ref = 1; ref < graph->count; ref++) {
    if (s.tasks[ref].waiting) {
      lu_raise(graph->arena, LU_COMPILE_ERROR, "internal error: the operations have no order");
    }
  }
  return s.schedule;
}
