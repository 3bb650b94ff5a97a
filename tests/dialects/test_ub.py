from support.mlir import check_error, check_valid


def test_valid_ops():
    check_valid("""
    func.func @f() {
      %a = ub.poison : vector<2xi32>
      %b = ub.poison {note} <#ub.poison> : f32
      ub.unreachable
    }
    """)


def test_poison_takes_only_poison_attributes():
    check_error("%a = ub.poison <1> : i32 // error: 'value'")
