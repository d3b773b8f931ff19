func.func @unexpected()
// -----
func.func @wrong_kind() // expected-warning {{public visibility}}
// -----
func.func private @fine() // expected-error {{never given}}
// expected-error-re {{{{(}}}}
