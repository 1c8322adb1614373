// Package columnar reads Arrow and Parquet, and turns Arrow's values into cells and back.
package columnar

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/tidwall/gjson"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

const uuidName = "arrow.uuid"

// plainType returns the type under which a column is written again. It undoes
// the encodings, and makes text of the few types that Parquet lacks.
func plainType(t arrow.DataType) arrow.DataType {
	switch t := t.(type) {
	case *arrow.DictionaryType:
		return plainType(t.ValueType)
	case *arrow.RunEndEncodedType:
		return plainType(t.Encoded())
	case arrow.ExtensionType:
		if t.ExtensionName() != uuidName {
			return plainType(t.StorageType())
		}
	case *arrow.MapType:
		return arrow.MapOf(plainType(t.KeyType()), plainType(t.ItemType()))
	case *arrow.FixedSizeListType:
		return arrow.FixedSizeListOf(t.Len(), plainType(t.Elem()))
	case arrow.ListLikeType:
		return arrow.ListOf(plainType(t.Elem()))
	case *arrow.StructType:
		fields := t.Fields()
		for i, f := range fields {
			fields[i] = arrow.Field{Name: f.Name, Type: plainType(f.Type), Nullable: true}
		}
		return arrow.StructOf(fields...)
	case *arrow.BinaryViewType:
		return arrow.BinaryTypes.Binary
	case *arrow.StringViewType, arrow.UnionType, *arrow.MonthIntervalType, *arrow.DayTimeIntervalType, *arrow.MonthDayNanoIntervalType:
	default:
		return t
	}
	return arrow.BinaryTypes.String
}

// cellAt returns a value as a cell. Bytes are in hexadecimal, and lists, maps and structs are JSON.
func cellAt(a arrow.Array, i int) table.Cell {
	if a.IsNull(i) || a.DataType().ID() == arrow.NULL {
		return table.Cell{Kind: table.Null}
	}
	switch a := a.(type) {
	case interface{ Value(int) string }:
		return textCell(a.Value(i))
	case *array.Float64:
		return floatCell(a.Value(i), 64)
	case *array.Int64: // ValueStr takes several times as long
		return table.Cell{Text: strconv.FormatInt(a.Value(i), 10), Kind: table.Int}
	case *array.Int32:
		return table.Cell{Text: strconv.Itoa(int(a.Value(i))), Kind: table.Int}
	case *array.Float32:
		return floatCell(float64(a.Value(i)), 32)
	case *array.Float16:
		return floatCell(float64(a.Value(i).Float32()), 32)
	case interface{ Value(int) []byte }:
		return table.Cell{Text: hex.EncodeToString(a.Value(i))}
	case *array.Boolean:
		return table.Cell{Text: strconv.FormatBool(a.Value(i)), Kind: table.Bool}
	case *array.Date32, *array.Date64:
		return table.Cell{Text: a.ValueStr(i), Kind: table.Date}
	case *array.Timestamp:
		return timeCell(a, i)
	case *array.Decimal128:
		return table.Cell{Text: a.Value(i).ToString(a.DataType().(arrow.DecimalType).GetScale()), Kind: table.Float}
	case *array.Dictionary:
		return cellAt(a.Dictionary(), a.GetValueIndex(i))
	case *array.RunEndEncoded:
		return cellAt(a.Values(), a.GetPhysicalIndex(i))
	case array.ExtensionArray:
		if a.ExtensionType().ExtensionName() != uuidName {
			return cellAt(a.Storage(), i)
		}
	case array.ListLike, *array.Struct:
		return table.Cell{Text: string(appendJSON(nil, a, i)), Kind: table.JSON}
	}
	switch id := a.DataType().ID(); {
	case arrow.IsInteger(id):
		return table.Cell{Text: a.ValueStr(i), Kind: table.Int}
	case arrow.IsDecimal(id):
		return table.Cell{Text: a.ValueStr(i), Kind: table.Float}
	}
	return textCell(a.ValueStr(i))
}

func textCell(text string) table.Cell {
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\ufffd")
	}
	return table.Cell{Text: text}
}

func timeCell(a *array.Timestamp, i int) table.Cell {
	t := a.DataType().(*arrow.TimestampType)
	when := a.Value(i).ToTime(t.Unit)
	if t.TimeZone != "" || when.Year() < 0 || when.Year() > 9999 {
		return table.Cell{Text: strings.Replace(a.ValueStr(i), "T", " ", 1), Kind: table.Time}
	}
	var room [len(time.RFC3339Nano)]byte
	text := when.AppendFormat(room[:0], time.RFC3339Nano) // the one layout for which package time is fast
	text[len(time.DateOnly)] = ' '
	return table.Cell{Text: string(text[:len(text)-len("Z")]), Kind: table.Time}
}

func floatCell(x float64, bits int) table.Cell {
	if x == 0 && math.Signbit(x) {
		return table.Cell{Text: "-0.0", Kind: table.Float}
	}
	var digits [32]byte
	return table.Cell{Text: string(table.AppendFloat(digits[:0], x, bits)), Kind: table.Float}
}

func appendJSON(dst []byte, a arrow.Array, i int) []byte {
	if a.IsNull(i) {
		return append(dst, "null"...)
	}
	switch a := a.(type) {
	case array.ListLike:
		dst = append(dst, '[')
		from, to := a.ValueOffsets(i)
		for element := from; element < to; element++ {
			if element > from {
				dst = append(dst, ", "...)
			}
			dst = appendJSON(dst, a.ListValues(), int(element))
		}
		return append(dst, ']')
	case *array.Struct:
		dst = append(dst, '{')
		for f := range a.NumField() {
			if f > 0 {
				dst = append(dst, ", "...)
			}
			dst = table.AppendJSON(dst, textCell(a.DataType().(*arrow.StructType).Field(f).Name))
			dst = appendJSON(append(dst, ": "...), a.Field(f), i)
		}
		return append(dst, '}')
	}
	return table.AppendJSON(dst, cellAt(a, i))
}

// Append adds a cell to an array of its column's type.
func Append(b array.Builder, c table.Cell) error {
	if c.Kind == table.Null {
		b.AppendNull()
		return nil
	}
	switch b := b.(type) {
	case interface{ Append(string) }:
		b.Append(c.Text)
	case interface{ Append([]byte) }:
		value, err := hex.DecodeString(c.Text)
		b.Append(value)
		return err
	case array.ListLikeBuilder:
		b.Append(true)
		for _, element := range gjson.Parse(c.Text).ForEach {
			if err := Append(b.ValueBuilder(), table.FromJSON(element)); err != nil {
				return err
			}
		}
	case *array.StructBuilder:
		b.Append(true)
		field := 0
		for _, value := range gjson.Parse(c.Text).ForEach {
			if err := Append(b.FieldBuilder(field), table.FromJSON(value)); err != nil {
				return err
			}
			field++
		}
	default:
		return b.AppendValueFromString(c.Text)
	}
	return nil
}
