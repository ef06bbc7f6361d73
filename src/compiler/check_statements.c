// Checking statements and whole definitions. An error abandons only the statement that it is in.
#include "compiler/checker.h"

#include <string.h>

typedef void statement_check(lu_checker *checker, lu_statement *statement);

typedef struct {
  lu_checker *checker;
  statement_check *check;
  lu_statement *statement;
} checking_job;

static bool check_statement(lu_checker *checker, lu_statement *statement);

static void run_job(void *context) {
  checking_job *job = context;
  job->check(job->checker, job->statement);
}

static void attempt(lu_checker *checker, statement_check *check, lu_statement *statement) {
  if (!lu_attempt(checker->compiler, run_job, &(checking_job){checker, check, statement})) {
    checker->has_failed = true;
    checker->is_in_offset = false;
  }
}

static int scalars_of(const lu_variable *variable) {
  return variable->type ? variable->type->size : 0;
}

static void declare(lu_checker *checker, lu_variable *variable) {
  lu_variable *hidden = variable->name->local;
  if (hidden && hidden->function == checker->function && hidden->block == checker->block) {
    lu_report(checker->compiler, variable->place, "'%s' is declared twice", variable->name->text);
    lu_note(checker->compiler, hidden->place, "it was first declared here");
  }
  lu_variable *previous = checker->innermost;
  variable->offset = previous ? previous->offset + scalars_of(previous) : 0;
  variable->function = checker->function;
  variable->block = checker->block;
  variable->hidden = hidden;
  variable->previous = previous;
  variable->name->local = variable;
  checker->innermost = variable;

  lu_spend(checker->compiler, scalars_of(variable));
  int end = variable->offset + scalars_of(variable);
  checker->function->frame_size =
      end > checker->function->frame_size ? end : checker->function->frame_size;
}

static void leave_block(lu_checker *checker) {
  while (checker->innermost && checker->innermost->block == checker->block) {
    checker->innermost->name->local = checker->innermost->hidden;
    checker->innermost = checker->innermost->previous;
  }
  checker->block--;
}

// A named zero is an ordinary number.
static const lu_type *without_zero(lu_checker *checker, const lu_type *type) {
  return type->is_zero ? lu_reshape(checker->compiler, type, type) : type;
}

static const char *quoted(lu_checker *checker, const char *name) {
  return lu_format(checker->compiler->arena, "'%s'", name);
}

static void check_first_value(lu_checker *checker, lu_statement *statement) {
  lu_variable *variable = statement->variable;
  bool is_typed = variable->written.place.source != NULL;
  variable->type = NULL;
  if (is_typed || variable->settled) {
    variable->type = is_typed ? lu_check_type(checker, &variable->written) : variable->settled;
    lu_check_as(checker, statement->value, variable->type, quoted(checker, variable->name->text));
    return;
  }
  const lu_type *type = lu_check(checker, statement->value);
  if (type->unit && !type->unit->is_in_error &&
      lu_same_dimension(checker->compiler, type->unit, NULL)) {
    // A ratio such as mm/m is scaled once here, rather than wherever it is used.
    type = lu_array_type(checker->compiler, LU_FLOAT, type->rows, type->columns, NULL);
    lu_convert(checker, statement->value, type, "a ratio");
  }
  if (type->is_zero && variable->role == LU_VAR && !checker->closes_zeros) {
    checker->has_open_zeros = true;
  }
  bool stays_open = checker->has_open_zeros && variable->role != LU_COUNTER;
  variable->type = stays_open ? type : without_zero(checker, type);
}

static bool has_host_field(const lu_type *type) {
  for (int i = 0; i < type->field_count; i++) {
    if (type->fields[i].is_host || has_host_field(type->fields[i].type)) {
      return true;
    }
  }
  return false;
}

static void check_object_target(lu_checker *checker, const lu_expression *target,
                                const lu_expression *root) {
  lu_compiler *compiler = checker->compiler;
  const lu_symbol *object = root->symbol;
  if (object->kind != LU_OBJECT_SYMBOL) {
    lu_error(compiler, root->place, "'%s' is a constant, so it cannot change", object->short_name);
  }
  if (object->object.is_host) {
    lu_error(compiler, root->place,
             "'%s' is marked host, so a program may read it but not write it", object->short_name);
  }
  for (const lu_expression *part = target; part != root; part = part->operands[0]) {
    const lu_expression *whole = part->operands[0];
    if (part->kind == LU_INDEX && whole->is_on_sites) {
      lu_error(compiler, part->place, "a site writes only its own fields, never a neighbour's");
    }
    if (whole->type->shape == LU_STRUCT && lu_find_field(whole->type, part->name->text)->is_host) {
      lu_error(compiler, part->place,
               "'%s' is marked host, so a program may read it but not write it", part->name->text);
    }
  }
  lu_spend(compiler, target->type->size);
  if (has_host_field(target->type)) {
    lu_error(compiler, target->place,
             "this has a field marked host, so assign the others one by one");
  }
  if (checker->function->function.result->shape != LU_VOID) {
    lu_error(compiler, root->place, "only a void function may write to '%s'", object->short_name);
  }
  lu_add_effects(checker, LU_WRITES_OBJECTS);
}

static void check_variable_target(lu_checker *checker, const lu_expression *root) {
  static const char *const reasons[] = {
      [LU_PARAMETER] = "is a parameter, so it cannot change; copy it into a 'var'",
      [LU_LET] = "is declared with 'let', so it cannot change; declare it with 'var'",
      [LU_COUNTER] = "is a loop's counter, so only the loop may change it",
  };
  lu_variable *variable = root->variable;
  if (variable->role != LU_VAR) {
    lu_error(checker->compiler, root->place, "'%s' %s", variable->name->text,
             reasons[variable->role]);
  }
  for (lu_open_loop *loop = checker->loop; loop; loop = loop->outer) {
    lu_statement *head = loop->statement;
    lu_spend(checker->compiler, 1);
    if (variable->block < head->variable->block) {
      LU_PUSH(checker->compiler->arena, head->assigned, head->assigned_count, variable);
    }
  }
}

static void refuse_repeated_components(lu_checker *checker, const lu_expression *part) {
  if (part->kind != LU_MEMBER || part->operands[0]->type->shape == LU_STRUCT) {
    return;
  }
  for (const char *component = part->name->text; *component; component++) {
    if (strchr(component + 1, *component)) {
      lu_error(checker->compiler, part->place, "this assigns the component '%c' twice", *component);
    }
  }
}

static void check_target(lu_checker *checker, lu_expression *target) {
  lu_check(checker, target);
  const lu_expression *root = target;
  while (!root->symbol && (root->kind == LU_MEMBER || root->kind == LU_INDEX)) {
    refuse_repeated_components(checker, root);
    root = root->operands[0];
  }
  if (root->kind != LU_NAME && root->kind != LU_MEMBER) {
    lu_error(checker->compiler, lu_start_of(target), "only a variable or a field can be assigned");
  }
  if (root->variable) {
    check_variable_target(checker, root);
  } else {
    check_object_target(checker, target, root);
  }
}

static void settle_zero(lu_checker *checker, lu_variable *variable, lu_expression *value) {
  const lu_type *type = lu_check(checker, value);
  if (type->is_zero) {
    return;
  }
  if (type->shape != LU_STRUCT && variable->type->scalar == LU_FLOAT) {
    type = lu_promote(checker, value);
  }
  variable->type = variable->settled = type;
  checker->has_settled_one = true;
}

static void check_assignment(lu_checker *checker, lu_statement *statement) {
  lu_expression *target = statement->target;
  check_target(checker, target);
  if (target->type->is_zero && target->variable) {
    settle_zero(checker, target->variable, statement->value);
    return;
  }
  const char *what = target->name ? quoted(checker, target->name->text) : "the value";
  const lu_variable *variable = target->variable;
  if (variable && !variable->written.place.source && target->type->shape == LU_SCALAR &&
      target->type->scalar == LU_INT) {
    what = lu_format(checker->compiler->arena, "%s, which began as an int (1, not 1.0),", what);
  }
  lu_check_as(checker, statement->value, target->type, what);
}

static void check_evaluation(lu_checker *checker, lu_statement *statement) {
  lu_expression *call = statement->value;
  if (call->kind == LU_CALL) {
    call->type = lu_check_call(checker, call);
  } else {
    lu_check(checker, call);
  }
  if (call->type->shape != LU_VOID) {
    lu_error(checker->compiler, statement->place, "this value is not used; assign it or return it");
  }
  if (checker->function->function.result->shape != LU_VOID) {
    lu_error(checker->compiler, call->place, "only a void function may call the void function '%s'",
             call->name->text);
  }
}

static void check_return(lu_checker *checker, lu_statement *statement) {
  const lu_function *function = &checker->function->function;
  lu_add_effects(checker, LU_RETURNS);
  if ((function->result->shape == LU_VOID) != (statement->value == NULL)) {
    lu_error(checker->compiler, statement->place, "'%s' returns %s", function->short_name,
             statement->value ? "nothing"
                              : lu_type_name(checker->compiler->arena, function->result));
  }
  if (statement->value) {
    lu_check_as(checker, statement->value, function->result,
                lu_format(checker->compiler->arena, "the result of '%s'", function->short_name));
  }
}

static void check_condition(lu_checker *checker, lu_statement *statement) {
  lu_check_as(checker, statement->value, lu_scalar_type(checker->compiler, LU_BOOL, NULL),
              "a condition");
}

static void check_bounds(lu_checker *checker, lu_statement *loop) {
  const lu_type *type = loop->variable->type;
  if (!type) {
    return;
  }
  if (type->shape != LU_SCALAR || type->scalar != LU_INT) {
    lu_error(checker->compiler, loop->variable->place,
             "a loop's counter must be int, but this is %s",
             lu_type_name(checker->compiler->arena, type));
  }
  lu_check_as(checker, loop->bound, type, "a loop's bound");
  lu_check_as(checker, loop->stride, type, "a loop's step");
}

// C reads a bound on every turn and we read it once, so the two must not be able to differ.
static void refuse_changing(lu_checker *checker, const lu_statement *loop,
                            const lu_expression *part) {
  lu_spend(checker->compiler, part->variable ? loop->assigned_count : 0);
  bool changes = part->variable == loop->variable;
  for (int i = 0; part->variable && i < loop->assigned_count; i++) {
    changes |= part->variable == loop->assigned[i];
  }
  if (changes) {
    lu_report(checker->compiler, part->place,
              "a loop's bound and step cannot depend on '%s', which changes in the loop",
              part->name->text);
  }
  for (int i = 0; i < part->operand_count; i++) {
    refuse_changing(checker, loop, part->operands[i]);
  }
}

static bool check_branch(lu_checker *checker, lu_statement *branch) {
  checker->block++;
  bool returns = branch && check_statement(checker, branch);
  leave_block(checker);
  return returns;
}

static void check_loop(lu_checker *checker, lu_statement *loop) {
  checker->block++;
  attempt(checker, check_first_value, loop);
  declare(checker, loop->variable);
  attempt(checker, check_bounds, loop);
  loop->assigned_count = 0;
  lu_open_loop open = {loop, checker->loop};
  checker->loop = &open;
  check_branch(checker, loop->body);
  checker->loop = open.outer;
  if (!checker->has_failed) {
    refuse_changing(checker, loop, loop->bound);
    refuse_changing(checker, loop, loop->stride);
  }
  leave_block(checker);
}

static bool check_sequence(lu_checker *checker, lu_statement *first) {
  bool returns = false;
  for (lu_statement *statement = first; statement; statement = statement->next) {
    returns |= check_statement(checker, statement);
  }
  return returns;
}

// Returns whether every way through the statement returns.
static bool check_statement(lu_checker *checker, lu_statement *statement) {
  bool returns = statement->kind == LU_RETURN || statement->kind == LU_BROKEN;
  lu_enter(checker->compiler, statement->place);
  switch (statement->kind) {
  case LU_BLOCK:
    checker->block++;
    returns = check_sequence(checker, statement->body);
    leave_block(checker);
    break;
  case LU_DECLARATION:
    attempt(checker, check_first_value, statement);
    declare(checker, statement->variable);
    break;
  case LU_ASSIGNMENT:
    attempt(checker, check_assignment, statement);
    break;
  case LU_EVALUATION:
    attempt(checker, check_evaluation, statement);
    break;
  case LU_IF:
    attempt(checker, check_condition, statement);
    returns = check_branch(checker, statement->body);
    returns &= check_branch(checker, statement->otherwise);
    break;
  case LU_FOR:
    check_loop(checker, statement);
    break;
  case LU_RETURN:
    attempt(checker, check_return, statement);
    break;
  case LU_BROKEN:
    checker->has_failed = true;
    if (statement->variable) {
      declare(checker, statement->variable);
    }
    break;
  }
  lu_leave(checker->compiler);
  return returns;
}

static void check_body(lu_checker *checker) {
  lu_symbol *symbol = checker->function;
  symbol->inlined_size = 0;
  checker->block++;
  for (int i = 0; i < symbol->member_count; i++) {
    symbol->members[i].variable->type = symbol->function.parameters[i].type;
    declare(checker, symbol->members[i].variable);
  }
  // The body is a block of its own, so it may hide a parameter as it may any outer name.
  bool returns = check_statement(checker, symbol->body);
  leave_block(checker);
  if (!returns && symbol->function.result->shape != LU_VOID) {
    lu_report(checker->compiler, symbol->body->place, "'%s' can end without returning a value",
              symbol->short_name);
  }
}

static void check_function(lu_checker *checker, lu_statement *unused) {
  (void)unused;
  lu_compiler *compiler = checker->compiler;
  lu_symbol *symbol = checker->function;
  lu_check_type(checker, &symbol->written);
  if (!symbol->body_place.source) {
    return;
  }
  if (!symbol->body) {
    symbol->body = lu_parse_body(compiler, symbol->body_place);
  }
  int error_count = compiler->error_count;
  do {
    checker->closes_zeros = checker->has_open_zeros && !checker->has_settled_one;
    checker->has_open_zeros = false;
    checker->has_settled_one = false;
    check_body(checker);
  } while (checker->has_open_zeros && !checker->has_failed && compiler->error_count == error_count);
  symbol->function.uses_objects = symbol->effects & LU_READS_OBJECTS;
}

static void check_constant(lu_checker *checker, lu_statement *unused) {
  (void)unused;
  lu_symbol *symbol = checker->function;
  if (symbol->written.place.source) {
    symbol->type = lu_check_type(checker, &symbol->written);
    lu_check_as(checker, symbol->value, symbol->type, quoted(checker, symbol->short_name));
  } else {
    symbol->type = without_zero(checker, lu_check(checker, symbol->value));
  }
  if (symbol->effects & LU_READS_OBJECTS) {
    lu_error(checker->compiler, symbol->place, "the constant '%s' cannot depend on a field",
             symbol->short_name);
  }
}

void lu_check_definition(lu_compiler *compiler, lu_symbol *symbol, lu_place use) {
  if (symbol->checking == LU_UNDER_WAY) {
    lu_error(compiler, use, "'%s' is used in its own definition, and recursion is not allowed",
             symbol->short_name);
  }
  if (symbol->checking == LU_UNTOUCHED) {
    symbol->checking = LU_UNDER_WAY;
    int error_count = compiler->error_count;
    lu_checker checker = {.compiler = compiler, .function = symbol};
    lu_enter(compiler, symbol->place);
    attempt(&checker, symbol->kind == LU_FUNCTION_SYMBOL ? check_function : check_constant, NULL);
    lu_leave(compiler);
    bool is_sound = !checker.has_failed && compiler->error_count == error_count;
    symbol->checking = is_sound ? LU_DONE : LU_FAILED;
  }
}
