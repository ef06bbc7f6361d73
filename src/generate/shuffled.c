// A law that only reorders and negates the four scalars of an item needs no transposing.
#include "generate/generate.h"

enum {
  SIZE = 4
};

static const lu_node *without_sign(const lu_graph *graph, lu_ref ref) {
  const lu_node *node = &graph->nodes[ref];
  return node->op == LU_OP_NEGATE ? &graph->nodes[node->operands[0]] : node;
}

bool is_only_shuffled(const marked_law *law, lu_law_graph lowered, lu_target target) {
  bool is = target.lanes >= SIZE && law->port_count == 2 && !law->structs &&
            law->ports[0].size == SIZE && law->ports[1].size == SIZE;
  for (int i = 0; is && i < SIZE; i++) {
    is = without_sign(lowered.graph, lowered.results[i])->op == LU_OP_INPUT;
  }
  return is;
}

void write_shuffled_loop(lu_text *text, lu_law_graph lowered, lu_target target, const char *store) {
  lu_text picks = lu_empty_text(text->arena);
  lu_text signs = lu_empty_text(text->arena);
  for (int lane = 0; lane < target.lanes; lane++) {
    lu_ref result = lowered.results[lane % SIZE];
    lu_append(&picks, ", %d", lane - lane % SIZE + without_sign(lowered.graph, result)->index);
    lu_append(&signs, "%s, ", lowered.graph->nodes[result].op == LU_OP_NEGATE ? "-0.0" : "0.0");
  }
  lu_append(text,
            "  const scalar *from = streams[0].data;\n"
            "  scalar *to = streams[1].data;\n"
            "  const v_bits signs = (v_bits)(v_float){%s};\n"
            "  if (streams[0].step != %d * (int)sizeof(scalar)) return blocks;\n"
            "  for (; blocks > 0; blocks--) {\n",
            signs.chars, SIZE);
  for (int i = 0; i < SIZE; i++) {
    lu_append(text,
              "    const v_float items%d = v_load(from + %d);\n"
              "    %s(to + %d, (v_float)((v_bits)v_shuffle(items%d, items%d%s) ^ signs));\n",
              i, i * target.lanes, store, i * target.lanes, i, i, picks.chars);
  }
  lu_append(text, "    from += %d;\n    to += %d;\n  }\n", SIZE * target.lanes,
            SIZE * target.lanes);
}
