func.func @f(%w: !shape.witness, %i: i32) {
  %r = shape.assuming %w -> (f32) {
    shape.assuming_yield %i : i32 // error: the results of 'shape.assuming'
  }
  return
}
