func.func @f(%v: !async.value<f32>) {
  "async.await"(%v) : (!async.value<f32>) -> i32 // error: result #0
  return
}
