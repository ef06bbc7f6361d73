// The rotation that scores highest by a quadratic form in its quaternion. That is an eigenvector,
// found here by Jacobi's method.
#include "rotation/rotation.h"

#include <float.h>
#include <math.h>
#include <string.h>

// Each turn removes a sixth of the squared couplings at the very least, so this many always
// suffice. About twenty are usual.
enum {
  MAX_TURNS = 500
};

// Scores of a form scaled to 1 that are this close differ only by the rounding of its sums.
static const double tie = 64 * DBL_EPSILON;

// Orthonormal quaternions that span the rotations still in the running, and a form in that basis.
typedef struct contest {
  int count;
  double basis[4][4];
  double form[4][4];
} contest;

static double dot(const double a[4], const double b[4]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

// Brings the largest entry near 1, without rounding.
static void rescale(const double entries[4][4], double scaled[4][4]) {
  double largest = DBL_MIN;
  for (int i = 0; i < 16; i++) {
    double size = fabs(entries[i / 4][i % 4]);
    largest = size > largest ? size : largest;
  }
  double scale = ldexp(1, -ilogb(largest));
  for (int i = 0; i < 16; i++) {
    scaled[i / 4][i % 4] = entries[i / 4][i % 4] * scale;
  }
}

static void score_by(contest *c, const lu_score_form *form) {
  double k[4][4];
  rescale(form->entries, k);
  for (int i = 0; i < c->count; i++) {
    const double *q = c->basis[i];
    const double image[4] = {dot(k[0], q), dot(k[1], q), dot(k[2], q), dot(k[3], q)};
    for (int j = 0; j <= i; j++) {
      c->form[i][j] = c->form[j][i] = dot(image, c->basis[j]);
    }
  }
}

static void turn_pair(double *x, double *y, double cosine, double sine) {
  double turned = cosine * *x - sine * *y;
  *y = sine * *x + cosine * *y;
  *x = turned;
}

// Turns basis vectors i and j in their plane until the form no longer couples them.
static void uncouple(contest *c, int i, int j) {
  double coupling = c->form[i][j];
  double ratio = (c->form[j][j] - c->form[i][i]) / (2 * coupling);
  double tangent = fabs(ratio) > 1e8 ? 0.5 / ratio
                                     : copysign(1, ratio) / (fabs(ratio) + sqrt(ratio * ratio + 1));
  double cosine = 1 / sqrt(tangent * tangent + 1);
  double sine = tangent * cosine;

  c->form[i][i] -= tangent * coupling;
  c->form[j][j] += tangent * coupling;
  c->form[i][j] = c->form[j][i] = 0;
  for (int k = 0; k < c->count; k++) {
    if (k != i && k != j) {
      turn_pair(&c->form[i][k], &c->form[j][k], cosine, sine);
      c->form[k][i] = c->form[i][k];
      c->form[k][j] = c->form[j][k];
    }
  }
  for (int k = 0; k < 4; k++) {
    turn_pair(&c->basis[i][k], &c->basis[j][k], cosine, sine);
  }
}

// Takes the strongest coupling first, since a fixed order crawls when scores are tied.
static void diagonalize(contest *c) {
  for (int turn = 0; turn < MAX_TURNS; turn++) {
    int row = 0;
    int column = 1;
    for (int i = 0; i < c->count; i++) {
      for (int j = i + 1; j < c->count; j++) {
        if (fabs(c->form[i][j]) > fabs(c->form[row][column])) {
          row = i;
          column = j;
        }
      }
    }
    if (fabs(c->form[row][column]) <= DBL_EPSILON) {
      break;
    }
    uncouple(c, row, column);
  }

  // What is left is below a rounding, and yet is all there is to the tiniest rotations.
  for (int i = 0; i < c->count - 1; i++) {
    if (c->form[i][c->count - 1] != 0) {
      uncouple(c, i, c->count - 1);
    }
  }
}

static void keep_leaders(contest *c) {
  double top = -INFINITY;
  for (int i = 0; i < c->count; i++) {
    top = fmax(top, c->form[i][i]);
  }
  int kept = 0;
  for (int i = 0; i < c->count; i++) {
    if (c->form[i][i] >= top - tie) {
      memmove(c->basis[kept++], c->basis[i], sizeof c->basis[i]);
    }
  }
  c->count = kept;
}

// The identity, projected on what is left. If only half turns are left, any of them will do.
static void pick_smallest(const contest *c, double best[4]) {
  double sum[4] = {0};
  for (int i = 0; i < c->count; i++) {
    for (int k = 0; k < 4; k++) {
      sum[k] += c->basis[i][3] * c->basis[i][k];
    }
  }
  const double *q = sum[3] > DBL_EPSILON * DBL_EPSILON ? sum : c->basis[0];
  double length = copysign(sqrt(dot(q, q)), q[3]);
  for (int k = 0; k < 4; k++) {
    best[k] = q[k] / length;
  }
}

void lu_best_rotation(int count, const lu_score_form *forms, double best[4]) {
  contest c = {.count = 4, .basis = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
  for (int i = 0; i < count && c.count > 1; i++) {
    score_by(&c, &forms[i]);
    diagonalize(&c);
    keep_leaders(&c);
  }
  pick_smallest(&c, best);
}

// Davenport's.
lu_score_form lu_form_of_pairs(const lu_moments *moments) {
  const double(*b)[4] = moments->entries;
  return (lu_score_form){{
      {b[0][0] - b[1][1] - b[2][2], b[1][0] + b[0][1], b[0][2] + b[2][0], b[2][1] - b[1][2]},
      {b[1][0] + b[0][1], b[1][1] - b[0][0] - b[2][2], b[2][1] + b[1][2], b[0][2] - b[2][0]},
      {b[0][2] + b[2][0], b[2][1] + b[1][2], b[2][2] - b[0][0] - b[1][1], b[1][0] - b[0][1]},
      {b[2][1] - b[1][2], b[0][2] - b[2][0], b[1][0] - b[0][1], b[0][0] + b[1][1] + b[2][2]},
  }};
}

// By the power method. Each product gains three digits or more, if the answer is yes.
bool lu_find_lone_pair(const lu_moments *moments, double pair[2][3]) {
  double b[4][4];
  rescale(moments->entries, b);
  double squares[] = {dot(b[0], b[0]), dot(b[1], b[1]), dot(b[2], b[2])};
  int longest = squares[1] > squares[0];
  longest = squares[2] > squares[longest] ? 2 : longest;
  double left[4] = {0};
  double right[4];
  memcpy(right, b[longest], sizeof right);
  for (int round = 0; round < 3; round++) {
    for (int i = 0; i < 3; i++) {
      left[i] = dot(b[i], right);
    }
    for (int i = 0; i < 3; i++) {
      right[i] = b[0][i] * left[0] + b[1][i] * left[1] + b[2][i] * left[2];
    }
  }

  // The squares of the singular values add up to those of the entries.
  double whole = squares[0] + squares[1] + squares[2];
  if (!(dot(right, right) > (1 - 1e-6) * whole * dot(left, left))) {
    return false;
  }
  for (int i = 0; i < 3; i++) {
    pair[0][i] = left[i] / sqrt(dot(left, left));
    pair[1][i] = right[i] / sqrt(dot(right, right));
  }
  return true;
}
