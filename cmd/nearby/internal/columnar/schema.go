package columnar

import (
	"bytes"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

func columnsOf(schema *arrow.Schema) []table.Column {
	columns := make([]table.Column, schema.NumFields())
	for i, f := range schema.Fields() {
		columns[i] = table.Column{Name: textCell(f.Name).Text, Type: plainType(f.Type)}
		if f.Metadata.FindKey(ipc.ExtensionTypeKeyName) >= 0 && arrow.TypeEqual(f.Type, columns[i].Type) {
			columns[i].Extension = f.Metadata
		}
		if list, ok := f.Type.(arrow.ListLikeType); ok {
			columns[i].Vector = arrow.IsInteger(list.Elem().ID()) || arrow.IsFloating(list.Elem().ID())
		}
	}
	return columns
}

// Schema returns the schema of columns. One with no type is text.
func Schema(columns []table.Column) *arrow.Schema {
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		fields[i] = arrow.Field{Name: c.Name, Type: c.Type, Nullable: true, Metadata: c.Extension}
		if c.Type == nil {
			fields[i].Type = arrow.BinaryTypes.String
		}
	}
	return arrow.NewSchema(fields, nil)
}

// MarshalColumns returns columns as an Arrow stream with no rows.
func MarshalColumns(columns []table.Column) ([]byte, error) {
	var stream bytes.Buffer
	err := ipc.NewWriter(&stream, ipc.WithSchema(Schema(columns))).Close()
	return stream.Bytes(), err
}

// UnmarshalColumns undoes [MarshalColumns].
func UnmarshalColumns(stream []byte) (_ []table.Column, err error) {
	defer BlameDamage(&err)
	r, err := ipc.NewReader(bytes.NewReader(stream))
	if err != nil {
		return nil, err
	}
	return columnsOf(r.Schema()), nil
}
