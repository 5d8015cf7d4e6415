// Gives, for each vector, the lines that log/slog and logrus write for it as JSON.
// README.md has the command.
package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/sirupsen/logrus"
)

type vector struct {
	Level, Logger, Caller, Message string
	Time                           time.Time
	Error                          *string
	Context, Fields                []field
}

type field struct {
	Key, Type string
	Value     json.RawMessage
}

// reference is marshalled as klog's ObjectRef is.
type reference struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
}

// object is marshalled as a struct is: in order. The encoder that calls this decides about HTML.
type object []field

func (o object) MarshalJSON() ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	out.WriteByte('{')
	for i, f := range o {
		if i > 0 {
			out.WriteByte(',')
		}
		check(encoder.Encode(f.Key))
		out.WriteByte(':')
		if err := encoder.Encode(f.value()); err != nil {
			return nil, err
		}
	}
	return append(out.Bytes(), '}'), nil
}

func (f field) value() any {
	switch f.Type {
	case "str":
		return decode[string](f.Value)
	case "i64":
		return decode[int64](f.Value)
	case "u64":
		return decode[uint64](f.Value)
	case "f64":
		number, err := strconv.ParseFloat(decode[string](f.Value), 64)
		check(err)
		return number
	case "bool":
		return decode[bool](f.Value)
	case "duration":
		return decode[time.Duration](f.Value)
	case "time":
		return decode[time.Time](f.Value)
	case "object_ref":
		return decode[reference](f.Value)
	case "list":
		return decode[[]string](f.Value)
	case "object":
		return object(decode[[]field](f.Value))
	}
	panic("unknown type " + f.Type)
}

// pairs gives the name, the context, the fields and the error, in that order.
func (v vector) pairs(each func(key string, value any)) {
	if v.Logger != "" {
		each("logger", v.Logger)
	}
	for _, f := range append(v.Context, v.Fields...) {
		each(f.Key, f.value())
	}
	if v.Error != nil {
		each("error", errors.New(*v.Error))
	}
}

func (v vector) source() *slog.Source {
	colon := strings.LastIndexByte(v.Caller, ':')
	return &slog.Source{File: v.Caller[:colon], Line: decode[int]([]byte(v.Caller[colon+1:]))}
}

func (v vector) slog(hasCaller bool) string {
	var out strings.Builder
	options := slog.HandlerOptions{AddSource: hasCaller}
	if hasCaller {
		options.ReplaceAttr = func(_ []string, attr slog.Attr) slog.Attr {
			if _, isSource := attr.Value.Any().(*slog.Source); isSource {
				attr.Value = slog.AnyValue(v.source())
			}
			return attr
		}
	}
	level := slog.LevelDebug - 4
	if v.Level != "trace" {
		check(level.UnmarshalText([]byte(v.Level)))
	}
	here, _, _, _ := runtime.Caller(0)
	record := slog.NewRecord(v.Time, level, v.Message, here)
	v.pairs(func(key string, value any) { record.AddAttrs(slog.Any(key, value)) })
	check(slog.NewJSONHandler(&out, &options).Handle(context.Background(), record))
	return strings.TrimSuffix(out.String(), "\n")
}

// logrus gives no line at all if a value cannot be marshalled.
func (v vector) logrus(hasCaller bool) string {
	level, err := logrus.ParseLevel(v.Level)
	check(err)
	entry := logrus.NewEntry(&logrus.Logger{ReportCaller: hasCaller}).WithTime(v.Time)
	v.pairs(func(key string, value any) { entry = entry.WithField(key, value) })
	entry.Level, entry.Message = level, v.Message
	if hasCaller {
		entry.Caller = &runtime.Frame{File: v.source().File, Line: v.source().Line}
	}
	line, _ := (&logrus.JSONFormatter{}).Format(entry)
	return strings.TrimSuffix(string(line), "\n")
}

func main() {
	rows, out := bufio.NewScanner(os.Stdin), json.NewEncoder(os.Stdout)
	out.SetEscapeHTML(false)
	for rows.Scan() {
		v := decode[vector](rows.Bytes())
		lines := map[string]string{
			"id":          decode[struct{ ID string }](rows.Bytes()).ID,
			"slog":        v.slog(false),
			"logrus-json": v.logrus(false),
		}
		if v.Caller != "" {
			lines["slog with caller"], lines["logrus-json with caller"] = v.slog(true), v.logrus(true)
		}
		check(out.Encode(lines))
	}
	check(rows.Err())
}

func decode[T any](text []byte) (value T) {
	check(json.Unmarshal(text, &value))
	return value
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
