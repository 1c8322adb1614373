package collection_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/nearby-go/nearby/collection"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/vector"
)

type Passage struct {
	Tenant string
	Text   string
	Year   int
}

type Passages = collection.Collection[[]float32, Passage]

func openPassages(dir string) (*Passages, error) {
	byTenant := collection.Tags(func(p Passage) []string { return []string{p.Tenant} })
	return collection.Open[[]float32, Passage](dir, vector.Cosine[float32]{}, byTenant)
}

func newService(c *Passages) http.Handler {
	type body struct {
		Embedding []float32
		Passage
	}
	mux := http.NewServeMux()
	handle := func(pattern string, serve func(*http.Request, body) (any, error)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			var b body
			var reply any
			err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<20)).Decode(&b)
			if err == nil {
				reply, err = serve(r, b)
			}
			if err != nil {
				http.Error(w, err.Error(), http.StatusUnprocessableEntity)
				return
			}
			_ = json.NewEncoder(w).Encode(reply)
		})
	}
	handle("PUT /passages/{key}", func(r *http.Request, b body) (any, error) {
		return "stored", c.Put(r.PathValue("key"), b.Embedding, b.Passage)
	})
	handle("POST /search", func(r *http.Request, b body) (any, error) {
		recent := c.Tagged(b.Tenant).Where(func(_ string, p Passage) bool { return p.Year >= b.Year })
		hits, err := recent.Search(r.Context(), b.Embedding, index.Nearest(2))
		texts := []string{}
		for _, hit := range hits {
			texts = append(texts, hit.Value.Text)
		}
		return texts, err
	})
	return mux
}

// A retrieval service, which keeps its passages when it is started again.
func Example_service() {
	dir, _ := os.MkdirTemp("", "passages")
	defer os.RemoveAll(dir)
	run := func(requests ...[3]string) {
		c, err := openPassages(dir)
		if err != nil {
			log.Fatal(err)
		}
		defer c.Close()
		service := newService(c)
		for _, r := range requests {
			reply := httptest.NewRecorder()
			service.ServeHTTP(reply, httptest.NewRequest(r[0], r[1], strings.NewReader(r[2])))
			fmt.Print(reply.Body)
		}
	}
	run(
		[3]string{"PUT", "/passages/faq-1", `{"embedding": [1, 0], "tenant": "acme", "year": 2026, "text": "Refunds take a week."}`},
		[3]string{"PUT", "/passages/faq-2", `{"embedding": [0, 1], "tenant": "acme", "year": 2026, "text": "We ship on Mondays."}`},
		[3]string{"PUT", "/passages/faq-3", `{"embedding": [1, 0], "tenant": "acme", "year": 2019, "text": "Refunds take a month."}`},
		[3]string{"PUT", "/passages/faq-4", `{"embedding": [1, 0], "tenant": "other", "year": 2026, "text": "No refunds."}`},
		[3]string{"PUT", "/passages/faq-5", `{"embedding": [1, 0, 0]}`},
	)
	run([3]string{"POST", "/search", `{"embedding": [0.9, 0.1], "tenant": "acme", "year": 2024}`})
	// Output:
	// "stored"
	// "stored"
	// "stored"
	// "stored"
	// key "faq-5": its dimension is 3, not 2
	// ["Refunds take a week.","We ship on Mondays."]
}

func Example() {
	dir, _ := os.MkdirTemp("", "passages")
	defer os.RemoveAll(dir)
	ctx := context.Background()

	c, err := collection.Open[[]float32, Passage](dir, vector.Cosine[float32]{})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	if err := c.Put("faq-1", []float32{1, 0}, Passage{Text: "Refunds take a week."}); err != nil {
		log.Fatal(err)
	}
	hits, err := c.Search(ctx, []float32{2, 0}, index.Nearest(10))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(hits[0].Key, hits[0].Value.Text, hits[0].Distance)
	// Output: faq-1 Refunds take a week. 0
}
