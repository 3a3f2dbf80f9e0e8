package expr

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kernsweep/kernsweep/internal/suggest"
)

// SyntaxError is a mistake in the text of an expression.
type SyntaxError struct {
	// Column counts characters from 1.
	Column int
	// Problem gives the cause and the way out.
	Problem string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("column %d: %s", e.Column, e.Problem) }

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenNumber
	tokenName
	tokenText
	tokenSymbol
)

type token struct {
	kind   tokenKind
	text   string
	column int
}

func (t token) errorf(format string, args ...any) error {
	return &SyntaxError{Column: t.column, Problem: fmt.Sprintf(format, args...)}
}

// symbols lists longer ones before their prefixes.
var symbols = []string{"**", "<=", ">=", "==", "!=", "<", ">", "+", "-", "*", "/", "^", "(", ")", ","}

// symbolAdvice covers what people bring from other languages and from typeset text.
var symbolAdvice = map[rune]string{
	'=': "write == to compare", '&': "write and", '|': "write abs(...) for a size, or the word or",
	'!': "write not to negate; there is no factorial", '%': "write a - b*floor(a/b) for a remainder",
	'[': "use round brackets", ']': "use round brackets", '{': "use round brackets", '}': "use round brackets",
	'−': "write -", '–': "write -", '×': "write *", '·': "write *", '÷': "write /", '²': "write ^2", '³': "write ^3",
	'π': "write pi", '√': "write sqrt(...)", '∞': "write inf", '≤': "write <=", '≥': "write >=", '≠': "write !=",
	'.': "leave out prefixes such as np., and put a file's name in quotes",
}

func scan(text string) ([]token, error) {
	if length := utf8.RuneCountInString(text); length > MaxLength {
		return nil, token{column: MaxLength + 1}.errorf("the expression has %d characters; the limit is %d", length, MaxLength)
	}
	var tokens []token
	for column := 1; ; {
		rest := strings.TrimLeftFunc(text, unicode.IsSpace)
		column += utf8.RuneCountInString(text[:len(text)-len(rest)])
		next, err := scanToken(rest, column)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, next)
		if next.kind == tokenEnd {
			return tokens, nil
		}
		text = rest[len(next.text):]
		column += utf8.RuneCountInString(next.text)
	}
}

func scanToken(text string, column int) (token, error) {
	here := token{column: column}
	first, _ := utf8.DecodeRuneInString(text)
	switch {
	case text == "":
		return here, nil
	case isDigit(first) || first == '.' && len(text) > 1 && isDigit(rune(text[1])):
		return token{tokenNumber, text[:numberLength(text)], column}, nil
	case isLetter(first):
		rest := strings.TrimLeftFunc(text, func(r rune) bool { return isLetter(r) || isDigit(r) })
		return token{tokenName, text[:len(text)-len(rest)], column}, nil
	case first == '"' || first == '\'':
		length := strings.IndexRune(text[1:], first)
		if length < 0 {
			return here, here.errorf("this quote is never closed")
		}
		return token{tokenText, text[:length+2], column}, nil
	}
	for _, symbol := range symbols {
		if strings.HasPrefix(text, symbol) {
			return token{tokenSymbol, symbol, column}, nil
		}
	}
	if advice, ok := symbolAdvice[first]; ok {
		return here, here.errorf("unexpected %q; %s", first, advice)
	}
	return here, here.errorf("unexpected %q; the operators are + - * / ^", first)
}

func isDigit(r rune) bool  { return '0' <= r && r <= '9' }
func isLetter(r rune) bool { return r == '_' || unicode.IsLetter(r) && r != 'π' }

func numberLength(text string) int {
	rest := strings.TrimLeft(text, "0123456789.")
	if rest != "" && (rest[0] == 'e' || rest[0] == 'E') {
		exponent := rest[1:]
		if exponent != "" && (exponent[0] == '+' || exponent[0] == '-') {
			exponent = exponent[1:]
		}
		if after := strings.TrimLeftFunc(exponent, isDigit); after != exponent {
			rest = after
		}
	}
	return len(text) - len(rest)
}

// functionAdvice spells functions that the language lacks.
var functionAdvice = map[string]string{
	"ln": "log(x)", "arctan": "atan(x)", "sgn": "sign(x)", "heaviside": "step(x)", "pow": "a^b",
	"ceil": "-floor(-x)", "round": "floor(x + 0.5)", "relu": "max(x, 0)", "sinc": "sin(x)/x", "cbrt": "x^(1/3)",
	"cot": "1/tan(x)", "asin": "2*atan(x/(1 + sqrt(1 - x^2)))", "acos": "pi/2 - 2*atan(x/(1 + sqrt(1 - x^2)))",
}

func unknownFunction(name token) error {
	if advice, ok := functionAdvice[strings.ToLower(name.text)]; ok {
		return name.errorf("unknown function %s; write %s", name.text, advice)
	}
	return name.errorf("unknown function %s (a product needs a *); %s", name.text, suggest.Instead(name.text, slices.Sorted(maps.Keys(functions))))
}

func unknownName(name string, known []string) error {
	return fmt.Errorf("unknown name %s; %s", name, suggest.Instead(name, append(slices.Clone(known), "pi", "e")))
}
