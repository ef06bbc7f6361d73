// Creating a program: its sizes, its memory and its code.
#include "runtime/program.h"

#include "base/memory.h"
#include "runtime/cache.h"
#include "runtime/names.h"
#include "runtime/sources.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// A site's index must fit the language's int.
enum {
  MAX_SITES = INT32_MAX
};

enum {
  CACHE_LINE = 64,
  PAGE = 4096,
  HUGE_PAGE = 2 << 20
};

typedef struct creation {
  const lu_program_def *def;
  lu_program *program;
} creation;

lu_program_def lu_program_defaults(void) {
  return (lu_program_def){.precision = LU_SINGLE};
}

static void require(lu_arena *arena, lu_status status) {
  if (status != LU_OK) {
    lu_raise(arena, status, "%s", lu_error_message());
  }
}

static lu_status check_definition(const lu_program_def *def) {
  if (def->precision != LU_SINGLE && def->precision != LU_DOUBLE) {
    return lu_fail(LU_BAD_INPUT, "the precision must be LU_SINGLE or LU_DOUBLE");
  }
  for (size_t i = 0; i < def->path_count; i++) {
    if (!def->paths || !def->paths[i]) {
      return lu_fail(LU_BAD_INPUT, "path %zu of the program is NULL", i);
    }
  }
  for (size_t i = 0; i < def->size_count; i++) {
    if (!def->sizes || !def->sizes[i].name) {
      return lu_fail(LU_BAD_INPUT, "size %zu of the program names no lattice", i);
    }
  }
  return LU_OK;
}

static lu_status check_size(const lu_object *lattice, const lu_lattice_size *size) {
  if (size->rank != lattice->rank) {
    return lu_fail(LU_BAD_INPUT, "lattice '%s' has rank %d, so it needs %d size%s, not %d",
                   lattice->name, lattice->rank, lattice->rank, lattice->rank == 1 ? "" : "s",
                   size->rank);
  }
  double sites = 1;
  for (int i = 0; i < size->rank; i++) {
    sites *= (double)size->sites[i];
  }
  if (sites == 0) {
    return lu_fail(LU_BAD_INPUT, "lattice '%s' needs a size of at least 1 along each axis",
                   lattice->name);
  }
  if (sites > MAX_SITES) {
    return lu_fail(LU_BAD_INPUT,
                   "lattice '%s' is too large for memory: it has %.3g sites, and the limit is %d",
                   lattice->name, sites, MAX_SITES);
  }
  return LU_OK;
}

// The host's sizes, by lattice.
static lu_status match_sizes(const lu_program_def *def, const lu_module *module,
                             const size_t **sizes) {
  for (size_t i = 0; i < def->size_count; i++) {
    const lu_lattice_size *size = &def->sizes[i];
    lu_choices lattices = {.written = size->name};
    const lu_object *lattice = NULL;
    for (int k = 0; k < module->object_count; k++) {
      if (module->objects[k]->rank > 0) {
        lu_add_choice(&lattices, module->objects[k]->name);
        lattice = strcmp(module->objects[k]->name, size->name) == 0 ? module->objects[k] : lattice;
      }
    }
    if (!lattice) {
      return lu_fail_unknown(&lattices, "the program", "lattice");
    }
    if (sizes[lattice->lattice]) {
      return lu_fail(LU_BAD_INPUT, "lattice '%s' is given a size twice", lattice->name);
    }
    LU_TRY(check_size(lattice, size));
    sizes[lattice->lattice] = size->sites;
  }
  for (int i = 0; i < module->object_count; i++) {
    const lu_object *object = module->objects[i];
    if (object->rank > 0 && !sizes[object->lattice]) {
      return lu_fail(LU_BAD_INPUT, "no size is given for lattice '%s', of rank %d", object->name,
                     object->rank);
    }
  }
  return LU_OK;
}

static void add_lattice(lu_program *program, const lu_object *lattice, const size_t *sizes,
                        int lanes) {
  const lu_plan *plan = program->plan;
  lu_sweep *sweep = LU_NEW(&program->arena, lu_sweep, 1);
  program->layouts[lattice->lattice] = lu_lay_out(plan, lattice, sizes, lanes);
  program->sweeps[lattice->lattice] = sweep;
  sweep->layout = &program->layouts[lattice->lattice];
  size_t most = 0;
  for (int i = 0; i < plan->stage_count; i++) {
    size_t count = lu_argument_count(&plan->stages[i]);
    most = plan->stages[i].lattice == lattice->lattice && count > most ? count : most;
  }
  sweep->arguments = LU_NEW(&program->arena, lu_argument, LU_MAX_PASSES * most);
}

static void lay_out_lattices(lu_program *program, const lu_program_def *def, int lanes) {
  lu_arena *arena = &program->arena;
  const lu_module *module = program->plan->module;
  const size_t **sizes = LU_NEW(arena, const size_t *, (size_t)module->object_count + 1);
  require(arena, match_sizes(def, module, sizes));
  program->sweeps = LU_NEW(arena, lu_sweep *, (size_t)module->object_count + 1);
  program->layouts = LU_NEW(arena, lu_layout, (size_t)module->object_count + 1);
  add_lattice(program, &(lu_object){.lattice = LU_UNIFORM}, NULL, lanes);
  for (int i = 0; i < module->object_count; i++) {
    const lu_object *object = module->objects[i];
    if (object->rank > 0) {
      add_lattice(program, object, sizes[object->lattice], lanes);
    }
  }
}

// The element of a lattice's planes that should begin a cache line.
static size_t aligned_element(const lu_program *program, int lattice) {
  for (int i = 0; i < program->plan->stage_count; i++) {
    if (program->plan->stages[i].lattice == lattice && program->routines[i].goes_by_rows) {
      return program->layouts[lattice].axes[2].halo;
    }
  }
  return 0;
}

// Sets each plane's offset in the program's memory, and returns the size of that.
static size_t arrange_planes(const lu_program *program, size_t *offsets) {
  const lu_plan *plan = program->plan;
  size_t end = 0;
  size_t stagger = 0;
  for (int i = 0; i < plan->plane_count && end < SIZE_MAX / 2; i++) {
    if (plan->planes[i].lattice == LU_UNIFORM) {
      offsets[i] = end;
      end += sizeof(lu_argument);
      continue;
    }
    const lu_layout *layout = &program->layouts[plan->planes[i].lattice];
    size_t size = lu_element_size(plan, i);
    size_t bytes = lu_round_up(lu_plane_elements(layout) * size, CACHE_LINE);
    size_t indent = aligned_element(program, plan->planes[i].lattice) * size;
    offsets[i] = lu_round_up(end + layout->margin * size + indent, CACHE_LINE);
    if (bytes > PAGE) {
      // Planes a whole number of pages apart would compete for the same few cache sets.
      stagger = (stagger + (size_t)23 * CACHE_LINE) % PAGE;
      offsets[i] = lu_round_up(offsets[i], PAGE) + stagger;
    }
    offsets[i] -= indent;
    end = offsets[i] - layout->margin * size + bytes;
  }
  return end;
}

static void allocate_planes(lu_program *program) {
  lu_arena *arena = &program->arena;
  const lu_plan *plan = program->plan;
  size_t *offsets = LU_NEW(arena, size_t, (size_t)plan->plane_count);
  size_t bytes = arrange_planes(program, offsets);
  // Asking takes longer than making a small lattice.
  double limit = bytes > HUGE_PAGE ? lu_memory_limit() : HUGE_PAGE;
  if ((double)bytes > limit) {
    lu_raise(
        arena, LU_BAD_INPUT,
        "the lattices are too large: they need %.3g GB of memory, and the limit is the %.3g GB "
        "that this machine or container has",
        (double)bytes / 1e9, limit / 1e9);
  }
  size_t alignment = bytes >= (size_t)2 * HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
  program->memory = calloc(bytes + alignment, 1);
  if (!program->memory) {
    lu_raise(arena, LU_NO_MEMORY, "out of memory for the lattices' %.3g GB", (double)bytes / 1e9);
  }
  char *start = (char *)program->memory + -(uintptr_t)program->memory % alignment;
#ifdef MADV_HUGEPAGE
  if (alignment == HUGE_PAGE) {
    madvise(start, bytes, MADV_HUGEPAGE);
  }
#endif
  program->planes = LU_NEW(arena, char *, (size_t)plan->plane_count);
  size_t chunks = 0;
  for (int i = 0; i < plan->plane_count; i++) {
    program->planes[i] = start + offsets[i];
    size_t count = lu_chunk_count(&program->layouts[plan->planes[i].lattice]);
    chunks = count > chunks ? count : chunks;
  }
  program->partials = LU_NEW(arena, lu_partial, chunks);
}

static void fill_coordinates(const lu_layout *layout, int axis, int32_t *plane) {
  size_t repeats = 1;
  for (int i = axis + 1; i < layout->rank; i++) {
    repeats *= layout->sizes[i];
  }
  for (size_t site = 0, run = 0; site < layout->sites; site += run) {
    run = layout->sites - site;
    int32_t *elements = plane + lu_find_sites(layout, site, &run);
    for (size_t i = 0; i < run; i++) {
      elements[i] = (int32_t)((site + i) / repeats % layout->sizes[axis]);
    }
  }
  lu_fill_halo(layout, (char *)plane, sizeof *plane);
}

static lu_routine fit_stage(lu_program *program, const lu_stage *stage, lu_form form) {
  const lu_layout *layout = &program->layouts[stage->lattice];
  size_t elements = layout->axes[0].size * layout->axes[0].stride;
  lu_routine routine = {
      .stage = stage,
      .goes_by_rows = form.step == 0,
      .unit = 1,
      .work = form.cost * (double)lu_round_up(elements, LU_GROUP),
      .shifts = LU_NEW(&program->arena, ptrdiff_t, (size_t)stage->input_count),
      .element_sizes = LU_NEW(&program->arena, size_t, (size_t)stage->output_count),
  };
  while (form.step && routine.unit * layout->axes[0].stride % form.step != 0) {
    routine.unit *= 2;
  }
  for (int i = 0; i < stage->input_count; i++) {
    routine.shifts[i] = lu_shift(layout, stage->inputs[i].offset) *
                        (ptrdiff_t)lu_element_size(program->plan, stage->inputs[i].plane);
  }
  for (int i = 0; i < stage->output_count; i++) {
    routine.element_sizes[i] = lu_element_size(program->plan, stage->outputs[i]);
  }
  return routine;
}

// Makes the routines but for their code, and returns the source of that.
static const char *write_routines(lu_program *program, lu_target target) {
  const lu_plan *plan = program->plan;
  lu_form *forms = LU_NEW(&program->arena, lu_form, (size_t)plan->stage_count);
  const char *source = lu_write_stages(plan, target, program->layouts, forms);
  program->routines = LU_NEW(&program->arena, lu_routine, (size_t)plan->stage_count);
  for (int i = 0; i < plan->stage_count; i++) {
    program->routines[i] = fit_stage(program, &plan->stages[i], forms[i]);
  }
  return source;
}

static void load_code(lu_program *program, lu_isa_id isa, const char *source) {
  lu_arena *arena = &program->arena;
  lu_toolchain toolchain = lu_find_toolchain(arena, isa);
  require(arena, lu_load_code(&toolchain, source, &program->code));
  const lu_stage_codes *table = dlsym(program->code, LU_STAGE_TABLE);
  if (!table) {
    lu_raise(arena, LU_SYSTEM_ERROR, "the C compiler %s left out the program's code",
             toolchain.path);
  }
  for (int i = 0; i < program->plan->stage_count; i++) {
    program->routines[i].code = table[i];
  }
}

static void create(void *context) {
  const lu_program_def *def = ((const creation *)context)->def;
  lu_program *program = ((const creation *)context)->program;
  lu_module *module = lu_compile_files(&program->arena, def->paths, def->path_count, def->text);
  const lu_plan *plan = program->plan = lu_plan_program(module, def->precision);
  lu_target target = lu_target_for(lu_current_isa(), def->precision);
  lay_out_lattices(program, def, target.lanes);
  const char *source = write_routines(program, target);
  allocate_planes(program);
  if (plan->stage_count > 0) {
    load_code(program, target.isa, source);
  }
  for (int i = 0; i < plan->plane_count; i++) {
    lu_plane plane = plan->planes[i];
    if (plane.kind == LU_PLANE_COORDINATE) {
      fill_coordinates(&program->layouts[plane.lattice], plane.axis, (int32_t *)program->planes[i]);
    }
  }
}

lu_status lu_program_create(const lu_program_def *def, lu_program **program) {
  *program = NULL;
  LU_TRY(check_definition(def));
  creation job = {def, calloc(1, sizeof(lu_program))};
  if (!job.program) {
    return lu_out_of_memory();
  }
  lu_status status = lu_protect(&job.program->arena, create, &job);
  if (status != LU_OK) {
    lu_program_free(job.program);
    return status;
  }
  *program = job.program;
  return LU_OK;
}

void lu_program_free(lu_program *program) {
  if (!program) {
    return;
  }
  if (program->code) {
    dlclose(program->code);
  }
  free(program->memory);
  lu_arena_free(&program->arena);
  free(program);
}
