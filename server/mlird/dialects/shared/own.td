// Helpers for the definitions that mlird writes itself.

#ifndef MLIRD_OWN
#define MLIRD_OWN

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// A predicate that messages and hovers describe in these words.
class MlirdCalled<string phrase, Pred inner> : And<[inner]> {
  string words = phrase;
}

class Called<string phrase, Constraint inner> : Type<MlirdCalled<phrase, inner.predicate>>;
class AttrCalled<string phrase, Attr inner> : Attr<MlirdCalled<phrase, inner.predicate>, ""> {
  let storageType = inner.storageType;
  let valueType = inner.valueType;
}

// An enum whose cases count up from `first`.
class Keywords<Dialect dialect, string name, list<string> cases, int first = 0>
    : I32EnumAttr<name, "", !foreach(i, !range(cases), I32EnumAttrCase<cases[i], !add(i, first)>)> {
  let cppNamespace = dialect.cppNamespace;
  let genSpecializedAttr = 0;
}

#endif
