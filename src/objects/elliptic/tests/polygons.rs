use super::*;

#[test]
fn triangles_have_their_known_eigenvalues() {
    let right = Case::new(json!({"polygon": triangle(), "c": "-60"}));
    for (index, multiple) in [(1, 5.0), (2, 10.0), (5, 20.0)] {
        right.assert_within(eig(index), 1, multiple * PI * PI - 60.0, 1e-2);
    }
    // Clockwise, with a corner that no double holds. The second eigenvalue is a double one.
    let equilateral = Case::new(json!({"polygon": [["0", "0"], ["1/2", "sqrt(3)/2"], ["1", "0"]]}));
    for (index, multiple) in [(1, 3.0), (2, 7.0), (3, 7.0), (4, 12.0)] {
        equilateral.assert_within(eig(index), 0, multiple * 16.0 * PI * PI / 9.0, 5e-2);
    }
    equilateral.assert_within(("poincare", None), 1, 3_f64.sqrt() / (4.0 * PI), 1e-3);
}

#[test]
fn a_reentrant_corner_is_resolved() {
    let corners = json!([["-1", "-1"], ["0", "-1"], ["0", "0"], ["1", "0"], ["1", "1"], ["-1", "1"]]);
    let case = Case::new(json!({"polygon": corners}));
    // Fox, Henrici and Moler's value, and that of the three squares.
    case.assert_within(eig(1), 1, 9.639_723_844_021_94, 1e-3);
    case.assert_within(eig(3), 1, 2.0 * PI * PI, 2e-3);
}

#[test]
fn coefficients_act_as_on_a_box() {
    // The unit square, sheared together with its Laplacian.
    let corners = json!([["0", "0"], ["1", "0"], ["2", "1"], ["1", "1"]]);
    Case::new(json!({"polygon": corners, "a": [["2", "1"], ["1", "1"]]})).assert_within(eig(2), 1, 5.0 * PI * PI, 5e-3);
    // One corner lies on a side.
    let corners = json!([["0", "0"], ["1/2", "0"], ["1", "0"], ["1", "1"], ["0", "1"]]);
    let case = Case::new(json!({"polygon": corners, "a": "g(x[i])", "c": "2"}));
    case.assert_within(eig(3), 1, euler(1) + euler(2), 3e-2);
}
