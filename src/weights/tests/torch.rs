use super::*;

fn text(text: &str) -> Vec<u8> {
    [&[0x8c, text.len() as u8], text.as_bytes()].concat()
}

fn global(name: &str) -> Vec<u8> {
    let (module, name) = name.rsplit_once('.').unwrap();
    format!("c{module}\n{name}\n").into()
}

fn tuple(items: &[Vec<u8>]) -> Vec<u8> {
    [b"(", &items.concat()[..], b"t"].concat()
}

fn integer(n: &i32) -> Vec<u8> {
    [&b"J"[..], &n.to_le_bytes()].concat()
}

fn integers(items: &[i32]) -> Vec<u8> {
    tuple(&items.iter().map(integer).collect::<Vec<_>>())
}

fn dict(entries: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let entries: Vec<u8> = entries.iter().flat_map(|(key, value)| [text(key), value.clone()].concat()).collect();
    [b"}(", &entries[..], b"u"].concat()
}

fn call(name: &str, arguments: &[Vec<u8>]) -> Vec<u8> {
    [global(name), tuple(arguments), b"R".into()].concat()
}

/// A view of the one storage, which holds 0, 1, ..., 5.
fn tensor(offset: i32, shape: &[i32], strides: &[i32]) -> Vec<u8> {
    let id = tuple(&[text("storage"), global("torch.FloatStorage"), text("0"), text("cuda:0"), integer(&6)]);
    let storage = [id, b"Q".into()].concat();
    call("torch._utils._rebuild_tensor_v2", &[storage, integer(&offset), integers(shape), integers(strides)])
}

fn module(class: &str, parameters: &[(&str, Vec<u8>)], children: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let state = dict(&[("_parameters", dict(parameters)), ("_modules", dict(children))]);
    [call(&format!("torch.nn.modules.{class}"), &[]), state, b"b".into()].concat()
}

const STORAGE: [f32; 6] = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0];

fn archive(object: &[u8]) -> Vec<u8> {
    zipped(&[("a/data.pkl", &[b"\x80\x02", object, b"."].concat()), ("a/data/0", &bytes_of(&STORAGE))])
}

#[test]
fn honours_strides_and_flattens_names() {
    let arguments = dict(&[("n_modes", integers(&[8, 8])), ("f", global("torch._C._nn.gelu")), ("norm", b"N".into())]);
    let inner = dict(&[("columns", tensor(0, &[2, 3], &[1, 2])), ("_metadata", arguments)]);
    let object = dict(&[("a", inner), ("b", tensor(4, &[2, 2], &[0, 1])), ("inert", call("os.system", &[text("x")]))]);
    let file = saved("a.pt", &archive(&object), read).unwrap();
    assert_eq!(file.arrays["a.columns"], floats(&[2, 3], &[0.0, 2.0, 4.0, 1.0, 3.0, 5.0]));
    assert_eq!(file.arrays["b"], floats(&[2, 2], &[4.0, 5.0, 4.0, 5.0]));
    assert_eq!(file.metadata.values().collect::<Vec<_>>(), ["\"torch._C._nn.gelu\"", "[8,8]", "null"]);

    let magic = b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.N.N.";
    let legacy =
        [magic, &object[..], b".", &tuple(&[text("0")]), b".", &6_u64.to_le_bytes(), &bytes_of(&STORAGE)].concat();
    assert_eq!(saved("a.pth", &legacy, read).unwrap(), file);
    assert_damage_is_survived(Format::Torch, &legacy);
}

#[test]
fn refuses_hostile_pickles() {
    let refused = |object: &[u8], cause| assert_refused(saved("a.pt", &archive(object), read), cause);
    refused(&tensor(1, &[2, 3], &[3, 1]), "needs 28 bytes, and there are 24");
    refused(&tensor(5, &[2], &[-1]), "negative");
    refused(&tensor(0, &[1 << 20, 1 << 20], &[0, 0]), "out of proportion");
    refused(&call("torch._utils._rebuild_sparse_tensor", &[]), "_rebuild_sparse_tensor");
    refused(b"]q\0h\0a", "contain themselves");
    refused(&[&b"N"[..], &[0x85; 100_000]].concat(), "nested too deeply");
    refused(&[b"N".to_vec(), b"2\x86".repeat(60)].concat(), "too many nested objects");
}

#[test]
fn reads_whole_modules() {
    let linear = |shape: &[i32]| {
        let weight = call("torch._utils._rebuild_parameter", &[tensor(0, shape, &[shape[1], 1])]);
        module("linear.Linear", &[("weight", weight), ("bias", b"N".into())], &[])
    };
    let plain = |class| module(class, &[], &[]);
    let mlp = |children: &[_]| saved("a.pt", &archive(&module("container.Sequential", &[], children)), read_mlp);
    let (first, tanh, last) = (("0", linear(&[3, 2])), ("1", plain("activation.Tanh")), ("2", linear(&[1, 3])));
    let found = mlp(&[first.clone(), tanh.clone(), last.clone()]).unwrap();
    assert_eq!((found.activation.as_deref(), &found.layers[0].0), (Some("tanh"), &floats(&[3, 2], &STORAGE)));
    assert_refused(mlp(&[first.clone(), last.clone()]), "no activation comes before");
    assert_refused(mlp(&[first.clone(), tanh.clone()]), "does not lie between");
    assert_refused(mlp(&[first, ("1", plain("activation.LeakyReLU")), last]), "LeakyReLU");
}

#[test]
fn notices_a_module_after_the_last_layer_of_a_state_dict() {
    let listed = dict(&[("_metadata", dict(&[("", dict(&[])), ("0", dict(&[])), ("1", dict(&[]))]))]);
    let object = [dict(&[("0.weight", tensor(0, &[1, 2], &[2, 1]))]), listed, b"b".into()].concat();
    assert_refused(saved("a.pt", &archive(&object), read_mlp), "`1` follows the last linear layer");
}
