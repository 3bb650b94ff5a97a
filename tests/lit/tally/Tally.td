include "mlir/IR/OpBase.td"

def Tally_Dialect : Dialect {
  let name = "tally";
  let cppNamespace = "::tally";
}

def Tally_CountOp : Op<Tally_Dialect, "count"> {
  let arguments = (ins ConfinedAttr<I32Attr, [IntPositive]>:$marks);
  let results = (outs I32:$total);
  let assemblyFormat = "$marks attr-dict";
}

def Tally_ReportOp : Op<Tally_Dialect, "report"> {
  let arguments = (ins I32:$total);
  let assemblyFormat = "$total attr-dict";
}
