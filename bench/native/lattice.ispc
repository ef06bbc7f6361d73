// The orientation step and the heat stencil, one sweep a step.

export void spin(uniform int64 count, uniform int64 stride, uniform int64 steps,
                 const uniform REAL dt[], uniform REAL planes[]) {
  uniform REAL *uniform qx = planes + 0 * stride;
  uniform REAL *uniform qy = planes + 1 * stride;
  uniform REAL *uniform qz = planes + 2 * stride;
  uniform REAL *uniform qw = planes + 3 * stride;
  uniform REAL *uniform wx = planes + 4 * stride;
  uniform REAL *uniform wy = planes + 5 * stride;
  uniform REAL *uniform wz = planes + 6 * stride;
  const uniform REAL half_dt = dt[0] / 2;
  for (uniform int step = 0; step < steps; step++) {
    foreach (i = 0 ... (uniform int)count) {
      REAL rate = sqrt(wx[i] * wx[i] + wy[i] * wy[i] + wz[i] * wz[i] + 1e-30f);
      REAL sine, d;
      sincos(rate * half_dt, &sine, &d);
      REAL scale = sine / rate;
      REAL a = wx[i] * scale, b = wy[i] * scale, c = wz[i] * scale;
      REAL x = d * qx[i] + a * qw[i] + b * qz[i] - c * qy[i];
      REAL y = d * qy[i] + b * qw[i] + c * qx[i] - a * qz[i];
      REAL z = d * qz[i] + c * qw[i] + a * qy[i] - b * qx[i];
      REAL w = d * qw[i] - a * qx[i] - b * qy[i] - c * qz[i];
      REAL inverse = rsqrt(x * x + y * y + z * z + w * w);
      qx[i] = x * inverse;
      qy[i] = y * inverse;
      qz[i] = z * inverse;
      qw[i] = w * inverse;
    }
  }
}

// `plates` holds two, which take turns.
export void diffuse(uniform int64 rows, uniform int64 columns, uniform int64 steps,
                    const uniform REAL shares[], uniform REAL plates[]) {
  const uniform REAL share = shares[0];
  const uniform int last = (uniform int)columns - 1;
  for (uniform int step = 0; step < steps; step++) {
    uniform REAL *uniform old = plates + (step & 1) * rows * columns;
    uniform REAL *uniform next = plates + (~step & 1) * rows * columns;
    for (uniform int i = 0; i < rows; i++) {
      uniform REAL *uniform row = old + i * columns, *uniform out = next + i * columns;
      uniform REAL *uniform up = i > 0 ? row - columns : row;
      uniform REAL *uniform down = i + 1 < rows ? row + columns : row;
      foreach (j = 1 ... last) {
        out[j] = row[j] + share * (up[j] + down[j] + row[j - 1] + row[j + 1] - 4 * row[j]);
      }
      out[0] = row[0] + share * (up[0] + down[0] + row[1] - 3 * row[0]);
      out[last] = row[last] + share * (up[last] + down[last] + row[last - 1] - 3 * row[last]);
    }
  }
}
